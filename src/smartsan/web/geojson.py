"""Routes that export GeoJSON."""

from fastapi import APIRouter

router = APIRouter()

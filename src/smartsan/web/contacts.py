"""Routes for contacts between devices."""

from fastapi import APIRouter

router = APIRouter()

"""Routes that suggest people and tags."""

from fastapi import APIRouter

router = APIRouter()

"""Routes for communities per place."""

from fastapi import APIRouter

router = APIRouter()

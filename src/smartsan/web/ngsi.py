"""Routes for feeds."""

from fastapi import APIRouter

router = APIRouter()

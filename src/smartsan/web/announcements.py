"""Routes for announcements."""

from fastapi import APIRouter

router = APIRouter()

"""The dashboard and the phone page."""

from fastapi import APIRouter

router = APIRouter()

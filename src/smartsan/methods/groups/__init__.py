"""Group formation (section IV of the SMARTSAN paper), as decisions that send no messages."""

from smartsan.methods.groups.admin import Verdict, found_group, review
from smartsan.methods.groups.social import Join, Plan, plan

__all__ = ["Join", "Plan", "Verdict", "found_group", "plan", "review"]

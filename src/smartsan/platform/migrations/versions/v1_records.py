"""Store format 1: the records, the removals, and the head that numbers both."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    society = op.create_table(
        "society",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("head", sa.BigInteger, nullable=False),
        sa.Column("scenario", sa.Text),
    )
    op.bulk_insert(society, [{"id": 1, "head": 0}])
    op.create_table(
        "records",
        sa.Column("key", sa.String(32), primary_key=True),
        sa.Column("kind", sa.String(16), nullable=False),
        sa.Column("seq", sa.BigInteger, nullable=False),
        sa.Column("first_user", sa.String(32)),
        sa.Column("second_user", sa.String(32)),
        sa.Column("body", sa.Text, nullable=False),
    )
    op.create_index("records_in_order", "records", ["kind", "seq"])
    for column in ("first_user", "second_user"):
        named = sa.text(f"{column} IS NOT NULL")
        op.create_index(
            f"records_of_{column}", "records", [column], sqlite_where=named, postgresql_where=named
        )
    op.create_table(
        "removals",
        sa.Column("seq", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("key", sa.String(32), nullable=False),
    )

"""The retriever's tables, as its queries see them. The migrations define them."""

from sqlalchemy import (
    ARRAY,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

metadata = MetaData()

help_center = Table(
    "help_center",
    metadata,
    Column("only_row", Boolean),
    Column("revision", BigInteger),
    Column("policy_revision", BigInteger),
)

articles = Table(
    "articles",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", Text),
    Column("title", Text),
    Column("url", Text),
    Column("body", Text),
    Column("imported", Boolean),
    Column("edited_by", Text),
    Column("edited_at", DateTime(timezone=True)),
)

deleted_articles = articles.to_metadata(metadata, name="deleted_articles")

chunks = Table(
    "chunks",
    metadata,
    Column("article_digest", Text, primary_key=True),
    Column("recipe", Text, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("headings", ARRAY(Text)),
    Column("text", Text),
    Column("excerpt", Text),
    Column("vector", LargeBinary),
    Column("reranker", Text),
    Column("reranker_vector", LargeBinary),
)

weaviate_collections = Table(
    "index_copies",
    metadata,
    Column("name", Text, primary_key=True),
    Column("recipe", Text),
    Column("revision", BigInteger),
    Column("state", Text),
    Column("size", Integer),
    Column("touched_at", DateTime(timezone=True)),
)

"""What an administrator sets up on Postgres before a service is migrated."""

import psycopg
from psycopg import sql
from psycopg.conninfo import make_conninfo


def owner_of(name: str) -> str:
    return f"{name}_owner"


def provision(admin_url: str, name: str, *, owner_password: str, service_password: str) -> None:
    """Makes a database with two roles. Running it again only sets their passwords.

    The owner migrates. The service connects as `name`, which can read and write rows but
    cannot drop a constraint or a trigger, or enter any other service's database.
    """
    names = {"name": sql.Identifier(name), "owner": sql.Identifier(owner_of(name))}
    with psycopg.connect(admin_url, autocommit=True) as admin:
        for role, password in ((owner_of(name), owner_password), (name, service_password)):
            exists = admin.execute("SELECT FROM pg_roles WHERE rolname = %s", [role]).rowcount
            statement = sql.SQL("{} ROLE {} LOGIN PASSWORD {}")
            verb = sql.SQL("ALTER" if exists else "CREATE")
            admin.execute(statement.format(verb, sql.Identifier(role), password))
        if not admin.execute("SELECT FROM pg_database WHERE datname = %s", [name]).rowcount:
            admin.execute(sql.SQL("CREATE DATABASE {name} OWNER {owner}").format(**names))
    grants = sql.SQL("""
        REVOKE ALL ON DATABASE {name} FROM PUBLIC;
        GRANT CONNECT, TEMPORARY ON DATABASE {name} TO {name};
        ALTER SCHEMA public OWNER TO {owner};
        REVOKE CREATE ON SCHEMA public FROM PUBLIC;
        ALTER DEFAULT PRIVILEGES FOR ROLE {owner}
            GRANT SELECT, INSERT, UPDATE, DELETE ON TABLES TO {name};
        ALTER DEFAULT PRIVILEGES FOR ROLE {owner} GRANT USAGE ON SEQUENCES TO {name};
    """)
    with psycopg.connect(make_conninfo(admin_url, dbname=name)) as admin:
        admin.execute(grants.format(**names))

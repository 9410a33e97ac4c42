//! Skillbook's storage traits on SQLite and PostgreSQL

//! Conventions that keep one SQL text working on SQLite and PostgreSQL.

use std::{ops, time::Duration};

use jiff::Timestamp;
use serde::{Serialize, Serializer};
use sqlx::AssertSqlSafe;

/// A new id. Ids sort by the time when they were made.
pub fn new_id() -> String {
    uuid::Uuid::now_v7().to_string()
}

/// A stored time, in Unix milliseconds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, sqlx::Type)]
#[sqlx(transparent, no_pg_array)]
pub struct Millis(pub i64);

impl Millis {
    pub fn now() -> Self {
        Self(Timestamp::now().as_millisecond())
    }

    pub fn elapsed(self) -> Duration {
        Duration::from_millis((Self::now().0 - self.0).max(0) as u64)
    }

    pub fn to_iso(self) -> String {
        format!("{:.3}", Timestamp::from_millisecond(self.0).unwrap_or_default())
    }
}

/// On the wire, a time is ISO 8601.
impl Serialize for Millis {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_iso())
    }
}

impl ops::Add<Duration> for Millis {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0 + duration.as_millis() as i64)
    }
}

impl ops::Sub<Duration> for Millis {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self(self.0 - duration.as_millis() as i64)
    }
}

/// Expands the `$2..` of `id IN ($2..)` to `len` placeholders. The list is bound last.
pub fn with_list(sql: &'static str, len: usize) -> AssertSqlSafe<String> {
    let (before, after) = sql.split_once("..").expect("the SQL has a `$n..` list");
    let (before, first) = before.rsplit_once('$').expect("the list starts with `$`");
    let first: usize = first.parse().expect("the list starts at a number");
    let list = match len {
        0 => "NULL".to_owned(),
        _ => (first..first + len).map(|n| format!("${n}")).collect::<Vec<_>>().join(","),
    };
    AssertSqlSafe(format!("{before}{list}{after}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_expand_from_their_first_number() {
        assert_eq!(with_list("a = $1 AND b IN ($2..)", 3).0, "a = $1 AND b IN ($2,$3,$4)");
        assert_eq!(with_list("b IN ($1..)", 0).0, "b IN (NULL)");
    }
}

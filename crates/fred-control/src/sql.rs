//! What the features' SQL shares.

use fred_access::Scope;
use fred_store::{Db, Tx};

/// Begins a transaction once the team's earlier ones have ended, so that what it reads is still
/// true when it writes. SQLite's one writer would be enough; PostgreSQL needs a row to lock.
pub(crate) async fn write_in_turn(db: &Db, scope: &Scope) -> sqlx::Result<Tx> {
    let mut tx = db.write().await?;
    sqlx::query(
        "INSERT INTO team_locks (team_id) VALUES ($1)
         ON CONFLICT (team_id) DO UPDATE SET team_id = excluded.team_id",
    )
    .bind(scope.team_id())
    .execute(&mut *tx)
    .await?;
    Ok(tx)
}

/// Stores enums as text, under the names that they have on the wire.
macro_rules! stored_by_name {
    ($($name:ty),+) => {$(
        impl sqlx::Type<sqlx::Any> for $name {
            fn type_info() -> sqlx::any::AnyTypeInfo {
                <String as sqlx::Type<sqlx::Any>>::type_info()
            }
        }

        impl sqlx::Encode<'_, sqlx::Any> for $name {
            fn encode_by_ref(
                &self,
                buffer: &mut <sqlx::Any as sqlx::Database>::ArgumentBuffer,
            ) -> Result<sqlx::encode::IsNull, sqlx::error::BoxDynError> {
                let name: String = serde_json::from_value(serde_json::to_value(self)?)?;
                sqlx::Encode::<sqlx::Any>::encode(name, buffer)
            }
        }

        impl sqlx::Decode<'_, sqlx::Any> for $name {
            fn decode(value: sqlx::any::AnyValueRef<'_>) -> Result<Self, sqlx::error::BoxDynError> {
                let name = <String as sqlx::Decode<sqlx::Any>>::decode(value)?;
                Ok(serde_json::from_value(name.into())?)
            }
        }
    )+};
}

pub(crate) use stored_by_name;

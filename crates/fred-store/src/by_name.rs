//! Enums in text columns.

/// Stores enums as text, under the names that they have on the wire.
#[macro_export]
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

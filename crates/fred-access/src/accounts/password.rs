//! Passwords, hashed with Argon2id off the async threads.

use std::{ops::RangeInclusive, sync::Arc};

use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use serde::Deserialize;
use tokio::{sync::Semaphore, task::spawn_blocking};
use unicode_normalization::UnicodeNormalization;
use utoipa::ToSchema;

const LENGTH: RangeInclusive<usize> = 12..=1024;
/// Each takes 19 MiB and a core for some 20 ms, and anyone can ask for one.
const HASHES_AT_ONCE: usize = 2;

/// One that may be set. It has 12 to 1,024 characters.
#[derive(Deserialize, ToSchema)]
#[serde(try_from = "String")]
pub struct NewPassword(String);

pub(crate) struct Passwords(Arc<Semaphore>);

impl TryFrom<String> for NewPassword {
    type Error = String;

    fn try_from(password: String) -> Result<Self, String> {
        match LENGTH.contains(&password.chars().count()) {
            true => Ok(Self(password)),
            false => {
                Err(format!("a password has {} to {} characters", LENGTH.start(), LENGTH.end()))
            }
        }
    }
}

impl Passwords {
    pub fn new() -> Self {
        Self(Arc::new(Semaphore::new(HASHES_AT_ONCE)))
    }

    pub(super) async fn hash(&self, NewPassword(password): NewPassword) -> String {
        self.in_turn(password, hash).await
    }

    /// Takes as long without a hash, so that the time tells nothing of the account.
    pub(super) async fn matches(&self, password: String, stored: Option<String>) -> bool {
        self.in_turn(password, move |password| match stored {
            Some(stored) => Argon2::default().verify_password(password, stored.as_str()).is_ok(),
            None => std::hint::black_box(hash(password)).is_empty(),
        })
        .await
    }

    async fn in_turn<T: Send + 'static>(
        &self,
        password: String,
        work: impl FnOnce(&[u8]) -> T + Send + 'static,
    ) -> T {
        let permit = self.0.clone().acquire_owned().await;
        let hashing = spawn_blocking(move || {
            let _permit = permit;
            // Keyboards differ in how they spell "é".
            work(password.nfkc().collect::<String>().as_bytes())
        });
        hashing.await.expect("hashing does not panic")
    }
}

fn hash(password: &[u8]) -> String {
    Argon2::default().hash_password(password).expect("the default parameters are valid").to_string()
}

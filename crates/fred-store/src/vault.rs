//! Encrypts the secrets that the database must keep, under a key that it does not hold.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey};
use sha2::{Digest, Sha256};

use crate::DataLock;

const KEY_FILE: &str = "secret.key";
const KEY_BYTES: usize = 32;

pub struct Vault(RandomizedNonceKey);

#[derive(Debug, thiserror::Error)]
pub enum VaultError {
    #[error(
        "the secret key has under {KEY_BYTES} characters; make one with `openssl rand -hex 32`"
    )]
    WeakKey,
    #[error("could not use {KEY_FILE} in the data folder: {0}")]
    KeyFile(#[from] io::Error),
}

impl Vault {
    /// Without a given key, the data folder gets one of its own.
    pub fn open(owner: &DataLock, given_key: Option<&str>) -> Result<Self, VaultError> {
        let material = match given_key {
            Some(key) => key.into(),
            None => read_or_create(owner.dir().path())?,
        };
        let key = RandomizedNonceKey::new(&AES_256_GCM, &Sha256::digest(&material));
        key.ok().filter(|_| material.len() >= KEY_BYTES).map(Self).ok_or(VaultError::WeakKey)
    }

    /// The result opens only for the same `purpose`.
    pub fn seal(&self, secret: &str, purpose: &str) -> Vec<u8> {
        let mut sealed = secret.as_bytes().to_vec();
        let nonce = self.0.seal_in_place_append_tag(Aad::from(purpose), &mut sealed);
        [&nonce.expect("AES-GCM takes any input that fits in memory").as_ref()[..], &sealed]
            .concat()
    }

    pub fn unseal(&self, sealed: &[u8], purpose: &str) -> Option<String> {
        let (nonce, sealed) = sealed.split_first_chunk::<NONCE_LEN>()?;
        let mut sealed = sealed.to_vec();
        let secret = self.0.open_in_place(Nonce::from(nonce), Aad::from(purpose), &mut sealed);
        String::from_utf8(secret.ok()?.to_vec()).ok()
    }
}

fn read_or_create(folder: &Path) -> io::Result<Vec<u8>> {
    let path = folder.join(KEY_FILE);
    if !path.try_exists()? {
        let mut key = [0; KEY_BYTES];
        getrandom::fill(&mut key).map_err(io::Error::other)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&key)?;
        file.as_file().sync_all()?;
        file.persist(&path)?;
        fs::File::open(folder)?.sync_all()?;
    }
    fs::read(path)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::DataDir;

    #[test]
    fn a_secret_opens_only_with_its_key_and_for_its_purpose() {
        let scratch = tempfile::tempdir().unwrap();
        let lock = DataDir::open(scratch.path()).unwrap().try_lock().unwrap().unwrap();
        let sealed = Vault::open(&lock, None).unwrap().seal("sk-1", "here");

        let vault = Vault::open(&lock, None).unwrap();
        assert_eq!(vault.unseal(&sealed, "here").as_deref(), Some("sk-1"));
        assert_eq!(vault.unseal(&sealed, "there"), None);
        assert_eq!(
            Vault::open(&lock, Some(&"k".repeat(32))).unwrap().unseal(&sealed, "here"),
            None
        );
        assert!(matches!(Vault::open(&lock, Some("short")), Err(VaultError::WeakKey)));
    }
}

//! Turns a request into a verified caller.

use std::{io, str::FromStr, sync::Arc};

use axum::{
    extract::{Request, State},
    http::{HeaderMap, StatusCode, header},
    middleware::Next,
    response::Response,
};
use cookie::Cookie;
use fred_http::ApiError;
use fred_store::{DataLock, Db, sha256_hex};
use serde::{
    Deserialize,
    de::{IntoDeserializer, value},
};
use url::Url;

use crate::{
    Access, Caller,
    accounts::{Passwords, Throttle},
    caller::OPERATOR,
    credential::{Kind, PREFIX, new_secret},
    guard,
};

pub(crate) const COOKIE_NAME: &str = "fred_session";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AuthMode {
    /// One user, who is whoever reaches the loopback address.
    Local,
    /// No security: that same user is whoever reaches any address that Fred listens on.
    None,
    /// People sign in with a password, and programs show a token.
    Accounts,
}

#[derive(Default)]
pub struct AuthSettings {
    /// If absent: `accounts` once there is an account or a proxy, so that a forgotten flag opens nothing.
    pub mode: Option<AuthMode>,
    /// Declares that a proxy serves Fred there, over HTTPS.
    pub public_url: Option<Url>,
}

pub struct Identity {
    pub(crate) access: Access,
    pub(crate) mode: AuthMode,
    pub(crate) public_url: Option<Url>,
    pub(crate) passwords: Passwords,
    pub(crate) throttle: Throttle,
    operator_digest: String,
}

#[derive(Debug, thiserror::Error)]
pub enum IdentityError {
    #[error("--public-url is the proxy's https:// address, with no path")]
    PublicUrl,
    #[error(
        "behind a proxy, --auth local would let everyone in; leave it out, or leave out --public-url"
    )]
    LocalBehindProxy,
    #[error("could not write to the data folder: {0}")]
    Folder(#[from] io::Error),
    #[error(transparent)]
    Database(#[from] sqlx::Error),
}

impl Identity {
    /// Leaves a token in the data folder, with which its readers manage accounts until the next start.
    pub async fn open(
        owner: &DataLock,
        db: Db,
        settings: AuthSettings,
    ) -> Result<Arc<Self>, IdentityError> {
        let AuthSettings { mode, public_url } = settings;
        if public_url.as_ref().is_some_and(|url| url.scheme() != "https" || url.path() != "/") {
            return Err(IdentityError::PublicUrl);
        }
        // A proxy on this machine would make every visitor the local user.
        if public_url.is_some() && mode == Some(AuthMode::Local) {
            return Err(IdentityError::LocalBehindProxy);
        }
        let access = Access::new(db);
        let default_mode = if public_url.is_some() || access.has_accounts().await? {
            AuthMode::Accounts
        } else {
            AuthMode::Local
        };
        let operator_token = new_secret();
        owner.leave_operator_token(&operator_token)?;
        Ok(Arc::new(Self {
            access,
            mode: mode.unwrap_or(default_mode),
            public_url,
            passwords: Passwords::new(),
            throttle: Throttle::default(),
            operator_digest: sha256_hex(&operator_token),
        }))
    }

    pub fn mode(&self) -> AuthMode {
        self.mode
    }

    /// `None` without valid proof. Then only a route that asks for no caller is served.
    async fn caller(&self, headers: &HeaderMap) -> sqlx::Result<Option<Caller>> {
        let needs_proof = self.mode == AuthMode::Accounts;
        // Where nobody signs in, clients still send a made-up key. One of Fred's own is never that.
        match bearer_token(headers).filter(|token| needs_proof || token.starts_with(PREFIX)) {
            Some(token) if sha256_hex(token) == self.operator_digest => {
                Ok(Some(Caller::admin(OPERATOR)))
            }
            Some(token) => self.access.verify(Kind::Token, token).await,
            None if !needs_proof => Ok(Some(Caller::local())),
            None => match session_cookie(headers) {
                Some(cookie) => self.access.verify(Kind::Cookie, cookie.value()).await,
                None => Ok(None),
            },
        }
    }
}

impl AsRef<Access> for Identity {
    fn as_ref(&self) -> &Access {
        &self.access
    }
}

impl FromStr for AuthMode {
    type Err = value::Error;

    fn from_str(name: &str) -> Result<Self, value::Error> {
        Self::deserialize(name.into_deserializer())
    }
}

/// Middleware in front of every route.
pub(crate) async fn identify(
    State(identity): State<Arc<Identity>>,
    mut request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    guard::admit(identity.mode, identity.public_url.as_ref(), request.method(), request.headers())
        .map_err(|refusal| ApiError::new(StatusCode::FORBIDDEN, refusal))?;
    if let Some(caller) = identity.caller(request.headers()).await.map_err(ApiError::internal)? {
        request.extensions_mut().insert(caller);
    }
    Ok(next.run(request).await)
}

pub fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

fn session_cookie(headers: &HeaderMap) -> Option<Cookie<'_>> {
    // Another site on the same host may have set a cookie that is not ASCII.
    let lines =
        headers.get_all(header::COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    lines.flat_map(Cookie::split_parse).flatten().find(|cookie| cookie.name() == COOKIE_NAME)
}

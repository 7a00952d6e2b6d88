//! Built-in accounts: users, their passwords and tokens, and their platform roles.

mod error;
mod password;
mod platform_roles;
mod sign_in;
mod throttle;
mod tokens;
mod users;

use std::sync::Arc;

use utoipa_axum::router::OpenApiRouter;

pub use error::AccountError;
pub use password::NewPassword;
pub(crate) use password::Passwords;
pub(crate) use throttle::Throttle;
pub use users::{User, Username};

use crate::Identity;

impl Identity {
    /// Relative to the control plane's base path.
    pub fn routes(self: Arc<Self>) -> OpenApiRouter {
        let accounts = sign_in::routes().merge(users::routes()).merge(tokens::routes());
        accounts.merge(platform_roles::routes()).with_state(self)
    }
}

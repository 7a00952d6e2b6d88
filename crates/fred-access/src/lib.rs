//! Who is asking, what they may touch, and the record of what they did.
//!
//! A request becomes a [`Caller`]; [`Access`] exchanges a caller and a team for a [`Scope`]; every
//! function that touches team data takes one. Nothing outside this crate can make either.

mod audit;
mod caller;
mod extract;
mod guard;
mod platform;
mod role;
mod scope;
mod serve;

pub use audit::{Action, AuditEvent, audit, audit_platform};
pub use caller::{AuthMode, Caller};
pub use extract::{TeamPath, TeamQuery};
pub use platform::PlatformAdmin;
pub use role::{Permission, Role, UpdateResources};
pub use scope::{Access, AccessError, Granted, RecordedScope, Scope};
pub use serve::{ListenError, Listener};

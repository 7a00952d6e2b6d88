//! Who is asking, what they may touch, and the record of what they did.
//!
//! A request becomes a [`Caller`]; [`Access`] exchanges a caller and a team for a [`Scope`]; every
//! function that touches team data takes one. Nothing outside this crate can make either.

mod accounts;
mod audit;
mod caller;
mod credential;
mod extract;
mod guard;
mod identity;
mod platform;
mod relations;
mod role;
mod scope;
mod serve;

pub use accounts::{AccountError, NewPassword, User, Username};
pub use audit::{Action, AuditEvent, audit, audit_platform};
pub use caller::{Caller, Person, Reader, personal_team_id};
pub use extract::{TeamPath, TeamQuery};
pub use identity::{AuthMode, AuthSettings, Identity, IdentityError, bearer_token};
pub use platform::{PlatformAdmin, PlatformObserver, PlatformRole};
pub use relations::Roster;
pub use role::{AdministerTeam, Permission, Role, UpdateResources, permission_names};
pub use scope::{Access, AccessError, Granted, RecordedScope, Scope};
pub use serve::{ListenError, Listener};

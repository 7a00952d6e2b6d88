//! Team roles, and what each allows beyond membership. An admin manages people, and an editor content.

use fred_store::stored_by_name;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = TeamRole)]
pub enum Role {
    #[serde(rename = "team_admin")]
    Admin,
    #[serde(rename = "team_editor")]
    Editor,
    #[serde(rename = "team_analyst")]
    Analyst,
    #[serde(rename = "team_member")]
    Member,
}

stored_by_name!(Role);

/// Something that only some members of a team may do.
pub trait Permission {
    /// Completes "you may not …".
    const REFUSAL: &'static str;
    const HOLDER: Role;
    /// What clients know it by.
    const NAMES: &[&str];
}

/// Add, replace and delete documents, folders, wiki pages and prompts.
pub enum UpdateResources {}

impl Permission for UpdateResources {
    const REFUSAL: &'static str =
        "change this team's documents, wiki or prompts; ask its admin for the editor role";
    const HOLDER: Role = Role::Editor;
    const NAMES: &[&str] = &["can_update_resources"];
}

/// Describe the team, and choose its members and their roles.
pub enum AdministerTeam {}

impl Permission for AdministerTeam {
    const REFUSAL: &'static str = "manage this team; ask one of its admins";
    const HOLDER: Role = Role::Admin;
    const NAMES: &[&str] = &[
        "can_update_info",
        "can_administer_members",
        "can_administer_editors",
        "can_administer_analysts",
        "can_administer_admins",
    ];
}

/// What a member with `roles` may do, for a client to show.
pub fn permission_names(roles: &[Role]) -> Vec<&'static str> {
    fn held<P: Permission>(roles: &[Role]) -> &'static [&'static str] {
        if roles.contains(&P::HOLDER) { P::NAMES } else { &[] }
    }
    let of_members = ["can_read", "can_use_team_agents", "can_read_members", "can_access_files"];
    [&of_members, held::<UpdateResources>(roles), held::<AdministerTeam>(roles)].concat()
}

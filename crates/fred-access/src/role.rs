//! Team roles, and what each allows beyond membership.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Admin,
    Editor,
    Analyst,
    Member,
}

impl Role {
    pub(crate) fn parse(stored: &str) -> Option<Self> {
        match stored {
            "team_admin" => Some(Self::Admin),
            "team_editor" => Some(Self::Editor),
            "team_analyst" => Some(Self::Analyst),
            "team_member" => Some(Self::Member),
            _ => None,
        }
    }
}

/// Something that only some members of a team may do.
pub trait Permission {
    /// Completes "you may not …".
    const REFUSAL: &'static str;

    fn is_granted_to(role: Role) -> bool;
}

/// Add, replace and delete documents, folders, wiki pages and prompts.
pub enum UpdateResources {}

impl Permission for UpdateResources {
    const REFUSAL: &'static str =
        "change this team's documents, wiki or prompts; ask its admin for the editor role";

    fn is_granted_to(role: Role) -> bool {
        match role {
            Role::Editor => true,
            Role::Admin | Role::Analyst | Role::Member => false,
        }
    }
}

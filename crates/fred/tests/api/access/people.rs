//! The routes for accounts and teams. Most requests here are incomplete or name nobody, so that the
//! walk changes no one's rights; `accounts` and `teams` test what they do.

use reqwest::RequestBuilder;
use serde_json::json;

use super::Needs;
use crate::support::Server;

pub(super) const ROUTES: &[(&str, Needs)] = &[
    ("GET ^/frontend/config", Needs::Nothing),
    ("POST ^/auth/login", Needs::Nothing),
    ("POST ^/auth/invitation", Needs::Nothing),
    ("POST ^/auth/logout", Needs::Account),
    ("POST ^/auth/password", Needs::Account),
    ("GET ^/frontend/bootstrap", Needs::Account),
    ("GET ^/users/{user_id}/tokens", Needs::Account),
    ("POST ^/users/{user_id}/tokens", Needs::Account),
    ("DELETE ^/users/{user_id}/tokens/{token_id}", Needs::Account),
    ("GET ^/users", Needs::PlatformObserver),
    ("GET ^/users/platform-roles", Needs::PlatformObserver),
    ("POST ^/users", Needs::PlatformAdmin),
    ("PATCH ^/users/{user_id}", Needs::PlatformAdmin),
    ("POST ^/users/{user_id}/reset", Needs::Operator),
    ("POST ^/users/{user_id}/platform-roles", Needs::PlatformAdmin),
    ("DELETE ^/users/{user_id}/platform-roles/{relation}", Needs::PlatformAdmin),
    ("GET ^/teams", Needs::Account),
    ("GET ^/teams/all", Needs::PlatformAdmin),
    ("POST ^/teams/{team_id}/rescue-admin", Needs::PlatformAdmin),
    ("POST ^/teams", Needs::AnyAdmin),
    ("POST ^/teams/{team_id}/join", Needs::Account),
    ("GET ^/teams/{team_id}", Needs::Membership),
    ("GET ^/teams/{team_id}/members", Needs::Membership),
    ("PATCH ^/teams/{team_id}", Needs::TeamAdmin),
    ("POST ^/teams/{team_id}/members", Needs::TeamAdmin),
    ("POST ^/teams/{team_id}/members/{user_id}/roles", Needs::TeamAdmin),
    ("DELETE ^/teams/{team_id}/members/{user_id}/roles/{relation}", Needs::TeamAdmin),
    ("DELETE ^/teams/{team_id}/members/{user_id}", Needs::TeamAdmin),
    ("POST ^/teams/{team_id}/service-accounts", Needs::TeamAdmin),
];

pub(super) fn is_listed(route: &str) -> bool {
    ROUTES.iter().any(|(listed, _)| *listed == route)
}

pub(super) fn request(server: &Server, method: &str, path: &str, team: &str) -> RequestBuilder {
    let body = match path {
        "^/teams" => json!({ "name": "New", "initial_team_admin_ids": ["nobody"] }),
        "^/users/{user_id}/tokens" => json!({ "name": "walk" }),
        _ => json!({}),
    };
    let path = path
        .replace("{team_id}/join", "open/join")
        .replace("{team_id}", team)
        .replace("{user_id}/tokens", "me/tokens")
        .replace("{user_id}", "nobody")
        .replace("{token_id}", "none")
        .replace("platform-roles/{relation}", "platform-roles/platform_observer")
        .replace("{relation}", "team_member");
    server.request(method.parse().unwrap(), &path).json(&body)
}

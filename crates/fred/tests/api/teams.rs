//! Shared teams, their members and their service accounts.

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{Server, Site, each};

struct Company {
    site: Site,
    server: Server,
    /// `lead` is its admin, and nobody else is in it.
    team: String,
    root: String,
    lead: String,
    staff: String,
}

impl Company {
    async fn new(configuration: &str) -> Self {
        let site = Site::without_embedder()
            .await
            .with("FRED_CONFIG", "fred.yaml")
            .with("FRED_AUTH", "accounts");
        site.write("fred.yaml", configuration);
        let server = site.serve().await;
        let (root, lead, staff) = (
            site.add_user("root").await,
            site.add_user("lead").await,
            site.add_user("staff").await,
        );
        let (status, team) =
            server.act_as(Some(&root)).post("^/teams", new_team("Lab", "lead")).await;
        assert_eq!((status, &team["is_member"]), (201, &json!(false)));
        Self { team: team["id"].as_str().unwrap().into(), site, server, root, lead, staff }
    }

    /// `T` in `route` stands for the team.
    async fn call(&self, token: &str, route: &str, body: Value) -> (u16, Value) {
        let (method, path) = route.split_once(' ').unwrap();
        let path = path.replacen('T', &format!("^/teams/{}", self.team), 1);
        self.server.act_as(Some(token)).call(method.parse().unwrap(), &path, body).await
    }

    async fn finds(&self, token: &str) -> u16 {
        let (status, hits) = self
            .call(
                token,
                "POST ~/vector/search",
                json!({ "question": "formula", "team_id": self.team }),
            )
            .await;
        assert_eq!(hits.to_string().contains("secret"), status == 200);
        status
    }
}

fn new_team(name: &str, admin: &str) -> Value {
    json!({ "name": name, "initial_team_admin_ids": [admin] })
}

fn member(user: &str, role: &str) -> Value {
    json!({ "user_id": user, "relation": role })
}

#[tokio::test]
async fn a_teams_documents_are_its_members_from_one_request_to_the_next() {
    let it = Company::new("").await;
    it.call(&it.lead, "POST T/members", member("staff", "team_editor")).await;
    it.server
        .act_as(Some(&it.staff))
        .upload_to(&it.team, &[("a.md", "The formula is secret.")])
        .await;
    assert_eq!(
        [it.finds(&it.staff).await, it.finds(&it.lead).await, it.finds(&it.root).await],
        [200, 200, 403]
    );

    let (_, bootstrap) = it.call(&it.staff, "GET ^/frontend/bootstrap", Value::Null).await;
    assert_eq!(
        each(bootstrap["available_teams"].as_array().unwrap(), "/name"),
        ["Personal", "Lab"]
    );
    let permissions = bootstrap["available_teams"][1]["permissions"].to_string();
    assert!(permissions.contains("can_update_resources") && !permissions.contains("administer"));

    assert_eq!(it.call(&it.lead, "DELETE T/members/staff", Value::Null).await.0, 202);
    assert_eq!(
        [it.finds(&it.staff).await, it.call(&it.staff, "POST T/join", Value::Null).await.0],
        [403, 403]
    );
    it.call(&it.lead, "PATCH T", json!({ "joining_mode": "open" })).await;
    assert_eq!(it.call(&it.staff, "GET ^/teams", Value::Null).await.1[1]["is_member"], false);
    assert_eq!(
        it.call(&it.staff, "POST T/join", Value::Null).await.1["my_relations"],
        json!(["team_member"])
    );
    assert_eq!(it.finds(&it.staff).await, 200);

    let audited = format!(
        "SELECT action || ' ' || subject_id FROM audit_log WHERE team_id = '{}' AND action LIKE 'authz%' ORDER BY id",
        it.team
    );
    let audited = it.site.sql(&audited).await;
    let audited: Vec<_> =
        audited.iter().map(|row| &row["authz.relation.".len()..row.find(':').unwrap()]).collect();
    assert_eq!(
        audited,
        ["granted team_admin", "granted team_editor", "revoked team_editor", "granted team_member"]
    );
}

#[tokio::test]
async fn a_team_keeps_an_admin_even_when_two_leave_at_once() {
    let it = Company::new("").await;
    for (route, body, status) in [
        ("DELETE T/members/lead", Value::Null, 409),
        ("POST T/members/lead/roles", json!({ "relation": "team_editor" }), 204),
        ("DELETE T/members/lead/roles/team_admin", Value::Null, 409),
        ("DELETE T/members/lead/roles/team_analyst", Value::Null, 404),
        ("DELETE T/members/staff", Value::Null, 404),
        ("POST T/members", member("nobody", "team_member"), 404),
        ("POST T/members", member("staff", "team_admin"), 204),
        ("DELETE T/members/staff/roles/team_admin", Value::Null, 409),
        ("POST ^/teams/personal/members", member("staff", "team_member"), 403),
    ] {
        assert_eq!(it.call(&it.lead, route, body).await.0, status, "{route}");
    }
    let (_, members) = it.call(&it.staff, "GET T/members", Value::Null).await;
    assert_eq!(each(members.as_array().unwrap(), "/user/username"), ["lead", "staff"]);
    assert_eq!(members[0]["relations"], json!(["team_admin", "team_editor"]));

    let leave = |token, route| it.call(token, route, Value::Null);
    let replies = join_all([
        leave(&it.lead, "DELETE T/members/lead"),
        leave(&it.staff, "DELETE T/members/staff"),
    ])
    .await;
    assert_eq!(replies.iter().filter(|reply| reply.0 == 202).count(), 1, "{replies:?}");
}

#[tokio::test]
async fn team_admins_create_teams_unless_the_operator_forbids_it() {
    for (configuration, status) in [("", 201), ("teams: {team_admins_may_create: false}", 403)] {
        let it = Company::new(configuration).await;
        assert_eq!(it.call(&it.lead, "POST ^/teams", new_team("Second", "lead")).await.0, status);
        assert_eq!(it.call(&it.staff, "POST ^/teams", new_team("Third", "staff")).await.0, 403);
        assert_eq!(it.call(&it.root, "POST ^/teams", new_team(" LAB", "root")).await.0, 409);
    }
}

#[tokio::test]
async fn a_service_account_has_its_team_and_nothing_else() {
    let it = Company::new("").await;
    let account = |role| json!({ "username": "importer", "relation": role });
    assert_eq!(it.call(&it.lead, "POST T/service-accounts", account("team_admin")).await.0, 409);
    assert_eq!(it.call(&it.lead, "POST T/service-accounts", account("team_editor")).await.0, 201);
    assert_eq!(it.call(&it.root, "POST ^/users/importer/tokens", json!({})).await.0, 403);
    let (_, issued) = it.call(&it.lead, "POST ^/users/importer/tokens", json!({})).await;
    let token = issued["token"].as_str().unwrap();

    it.server.act_as(Some(token)).upload_to(&it.team, &[("a.md", "The formula is secret.")]).await;
    assert_eq!(it.server.holders_of("formula").await, ["a.md"]);
    for (token, route, body, status) in [
        (token, "GET /agents/sessions?team_id=personal", Value::Null, 403),
        (token, "POST ^/users/me/tokens", json!({}), 403),
        (
            &it.root,
            "POST ^/users/importer/platform-roles",
            json!({ "relation": "platform_observer" }),
            409,
        ),
        (&it.root, "POST ^/teams", new_team("Other", "importer"), 409),
    ] {
        assert_eq!(it.call(token, route, body).await.0, status, "{route}");
    }
    let revocation = format!("^/users/importer/tokens/{}", issued["id"].as_str().unwrap());
    assert_eq!(
        it.server.act_as(Some(&it.lead)).call(Method::DELETE, &revocation, Value::Null).await.0,
        204
    );
    assert_eq!(it.finds(token).await, 401);

    let (_, issued) = it.call(&it.lead, "POST ^/users/importer/tokens", json!({})).await;
    it.call(&it.lead, "POST T/members", member("staff", "team_admin")).await;
    it.call(&it.staff, "DELETE T/members/lead", Value::Null).await;
    assert_eq!(
        it.finds(issued["token"].as_str().unwrap()).await,
        401,
        "it ends with its maker's role"
    );
}

#[tokio::test]
async fn a_rescue_promotes_a_member_and_lets_nobody_in() {
    let it = Company::new("").await;
    it.call(&it.lead, "POST T/members", member("staff", "team_member")).await;
    let rescue = |user| it.call(&it.root, "POST T/rescue-admin", json!({ "user_id": user }));
    assert_eq!(rescue("staff").await.0, 409);
    it.call(&it.root, "PATCH ^/users/lead", json!({ "is_disabled": true })).await;
    assert_eq!([rescue("root").await.0, rescue("staff").await.0], [404, 204]);
    assert_eq!(it.call(&it.staff, "DELETE T/members/staff", Value::Null).await.0, 409);
}

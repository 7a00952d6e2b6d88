//! Accounts, passwords, cookies, tokens and platform roles.

use futures_util::{StreamExt, future::join_all};
use reqwest::{Method, Response};
use serde_json::{Value, json};

use crate::support::{Databases, HARNESS, MockModel, Scripted, Server, Site, each};

const PASSWORD: &str = "a long pass phrase é";

async fn post(server: &Server, path: &str, body: Value) -> Response {
    server.request(Method::POST, path).json(&body).send().await.unwrap()
}

async fn sign_in(server: &Server, username: &str, password: &str) -> Result<String, u16> {
    let response =
        post(server, "^/auth/login", json!({ "username": username, "password": password })).await;
    let cookie = response.headers().get("set-cookie").ok_or(response.status().as_u16())?;
    Ok(cookie.to_str().unwrap().into())
}

async fn status_with(server: &Server, cookie: &str) -> u16 {
    let cookies = format!("other=1; {}", cookie.split(';').next().unwrap());
    let request = server.request(Method::GET, "^/frontend/bootstrap").header("cookie", cookies);
    request.send().await.unwrap().status().as_u16()
}

async fn status_as(server: &Server, token: &str) -> u16 {
    server.act_as(Some(token)).call(Method::GET, "/agents/sessions", Value::Null).await.0
}

/// Runs `fred user VERB NAME`, and accepts its invitation.
async fn invite(site: &Site, server: &Server, verb: &str, name: &str) {
    let link = site.run(&["user", verb, name]).await.stdout;
    let invitation = link.trim().strip_prefix("/invitation#").unwrap();
    let acceptance = json!({ "invitation": invitation, "password": PASSWORD });
    assert_eq!(server.act_as(None).post("^/auth/invitation", acceptance).await.0, 200);
}

async fn with_root() -> (Site, Server) {
    let site = Site::without_embedder().await.with("FRED_AUTH", "accounts");
    let server = site.serve().await;
    assert_eq!(server.get("^/frontend/config").await["root_bootstrap_required"], true);
    invite(&site, &server, "add", "Root").await;
    (site, server)
}

#[tokio::test]
async fn the_first_account_inherits_the_data_and_closes_the_door_by_itself() {
    let site = Site::without_embedder().await;
    site.write("notes.md", "The ferry leaves at noon.");
    site.run(&["add", "notes.md"]).await;
    let (first, second) = (site.add_user("first").await, site.add_user("second").await);

    let refused = site.run(&["search", "ferry"]).await;
    assert!(refused.code == 1 && refused.stderr.contains("FRED_TOKEN"), "{refused:?}");
    let server = site.serve().await;
    assert_eq!(server.call(Method::GET, "/agents", Value::Null).await.0, 401);
    assert_eq!(server.act_as(Some(&first)).holders_of("ferry").await, ["notes.md"]);
    assert!(server.act_as(Some(&second)).holders_of("ferry").await.is_empty());

    for name in ["FIRST", "admin", "me", "a b", "", "0190f3a2-7c1e-7000-8000-000000000000"] {
        assert_eq!(site.run(&["user", "add", name]).await.code, 1, "{name}");
    }
    for file in site.files_under("data") {
        assert!(
            !String::from_utf8_lossy(&std::fs::read(&file).unwrap_or_default()).contains(&first),
            "{file:?}"
        );
    }
    assert!(site.with("FRED_TOKEN", first).run(&["search", "ferry"]).await.stdout.contains("noon"));
}

#[tokio::test]
async fn an_invitation_works_once_and_a_cookie_until_it_idles_expires_or_signs_out() {
    let (site, server) = with_root().await;
    let link = site.run(&["user", "add", "new"]).await.stdout;
    let invitation = link.trim().split('#').nth(1).unwrap();
    assert_eq!(status_as(&server, invitation).await, 401);
    let accept = |password| {
        server
            .act_as(None)
            .post("^/auth/invitation", json!({ "invitation": invitation, "password": password }))
    };
    assert_eq!(accept("short").await.0, 422);
    let mut statuses: Vec<_> =
        join_all([accept(PASSWORD), accept(PASSWORD)]).await.iter().map(|reply| reply.0).collect();
    statuses.sort();
    assert_eq!(statuses, [200, 403]);

    let cookie = sign_in(&server, " NEW", "a long pass phrase e\u{301}").await.unwrap();
    assert!(cookie.contains("; HttpOnly; SameSite=Lax") && !cookie.contains("Secure"), "{cookie}");
    let soon = fred_store::Millis::now().0 + 60_000;
    site.sql(&format!(
        "UPDATE credentials SET valid_until = {soon}, expires_at = {soon} + 3600000"
    ))
    .await;
    assert_eq!(status_with(&server, &cookie).await, 200);
    let renewed = site.sql("SELECT id FROM credentials WHERE valid_until = expires_at").await;
    assert_eq!(renewed.len(), 1, "use moves the idle limit, up to the absolute one");
    site.sql("UPDATE credentials SET valid_until = 1").await;
    assert_eq!(status_with(&server, &cookie).await, 401);

    let cookie = sign_in(&server, "new", PASSWORD).await.unwrap();
    server.request(Method::POST, "^/auth/logout").header("cookie", &cookie).send().await.unwrap();
    assert_eq!(status_with(&server, &cookie).await, 401);
}

#[tokio::test]
async fn guessing_is_slowed_and_gives_no_name_away() {
    let (site, server) = with_root().await;
    for name in ["root", "nobody"] {
        let mut statuses: Vec<_> = join_all([0; 8].map(|_| sign_in(&server, name, "wrong"))).await;
        statuses.sort();
        assert_eq!(statuses, [401, 401, 401, 401, 401, 429, 429, 429].map(Err));
    }
    assert_eq!(sign_in(&server, "root", PASSWORD).await, Err(429));
    let refused = site
        .sql("SELECT subject_id FROM audit_log WHERE action = 'password.refused' ORDER BY id")
        .await;
    assert_eq!(refused, [["admin"; 5], [""; 5]].concat());
}

#[tokio::test]
async fn a_new_password_signs_out_elsewhere_and_a_reset_ends_everything() {
    let (site, server) = with_root().await;
    let token = site.token(&["root"]).await;
    let (here, there) = (
        sign_in(&server, "root", PASSWORD).await.unwrap(),
        sign_in(&server, "root", PASSWORD).await.unwrap(),
    );
    for (current, status) in [("wrong", 403), (PASSWORD, 204)] {
        let change = json!({ "current_password": current, "new_password": "another long phrase" });
        let request =
            server.request(Method::POST, "^/auth/password").header("cookie", &here).json(&change);
        assert_eq!(request.send().await.unwrap().status(), status);
    }
    assert_eq!(sign_in(&server, "root", PASSWORD).await, Err(401));
    assert_eq!(
        [
            status_with(&server, &here).await,
            status_with(&server, &there).await,
            status_as(&server, &token).await
        ],
        [200, 401, 200]
    );

    invite(&site, &server, "reset", "root").await;
    assert_eq!([status_with(&server, &here).await, status_as(&server, &token).await], [401, 401]);
    assert_eq!(
        site.sql("SELECT user_id FROM audit_log WHERE action = 'password.reset'").await,
        ["operator"]
    );
}

#[tokio::test]
async fn a_token_expires_is_revoked_and_is_no_admins_to_make() {
    let (site, server) = with_root().await;
    let (root, member) = (site.token(&["root"]).await, site.add_user("member").await);
    assert_eq!(server.act_as(Some(&root)).post("^/users/member/tokens", json!({})).await.0, 403);
    for (request, status) in
        [(json!({ "expires_in_days": 0 }), 422), (json!({ "team_id": "other" }), 403)]
    {
        assert_eq!(server.post("^/users/me/tokens", request).await.0, status);
    }

    let (_, child) = server
        .act_as(Some(&member))
        .post("^/users/me/tokens", json!({ "expires_in_days": 730 }))
        .await;
    assert_eq!(server.get("^/users/me/tokens").await[0]["expires_at"], child["expires_at"]);

    let listed = site.run(&["token", "list", "member"]).await.stdout;
    assert!(listed.lines().count() == 2 && !listed.contains(&member), "{listed}");
    site.run(&["token", "revoke", "member", listed.split('\t').next().unwrap()]).await;
    assert_eq!([status_as(&server, &member).await, status_as(&server, &root).await], [401, 200]);
    assert_eq!(status_as(&server, child["token"].as_str().unwrap()).await, 401);
    site.sql("UPDATE credentials SET valid_until = 1").await;
    assert_eq!(status_as(&server, &root).await, 401);
}

#[tokio::test]
async fn disabling_a_user_stops_their_turn_at_its_next_tool_call() {
    let model = MockModel::start().await;
    let site = Site::without_embedder().await.with_model(&model.url);
    let (root, member) = (site.add_user("root").await, site.add_user("member").await);
    let server = site.serve().await;
    model.queue([Scripted::call("wait", 0)]);
    let events = server.act_as(Some(&member)).start_turn(HARNESS, "s", "tools !wait").await;

    let set_disabled = |is_disabled| {
        server.act_as(Some(&root)).call(
            Method::PATCH,
            "^/users/member",
            json!({ "is_disabled": is_disabled }),
        )
    };
    assert_eq!(set_disabled(true).await.0, 200);
    model.go_on();
    assert_eq!(events.collect::<Vec<_>>().await.pop().unwrap()["reason"], "authority_lost");
    assert_eq!(status_as(&server, &member).await, 401);
    assert_eq!(site.run(&["token", "create", "member"]).await.code, 1);
    set_disabled(false).await;
    assert_eq!(
        [
            status_as(&server, &member).await,
            status_as(&server, &site.token(&["member"]).await).await
        ],
        [401, 200]
    );
}

#[tokio::test]
async fn only_root_chooses_or_disables_admins_and_root_stays() {
    let (site, server) = with_root().await;
    let (root, admin) = (site.token(&["root"]).await, site.add_user("second").await);
    site.add_user("third").await;
    let role = |name| json!({ "relation": name });
    for (token, route, body, status) in [
        (&root, "POST second/platform-roles", role("platform_admin"), 204),
        (&admin, "POST third/platform-roles", role("platform_admin"), 403),
        (&admin, "POST third/platform-roles", role("platform_observer"), 204),
        (&root, "POST third/reset", Value::Null, 403),
        (&admin, "PATCH third", json!({ "is_disabled": true }), 200),
        (&admin, "PATCH second", json!({ "is_disabled": true }), 403),
        (&admin, "DELETE root/platform-roles/platform_admin", Value::Null, 403),
        (&root, "DELETE root/platform-roles/platform_admin", Value::Null, 403),
        (&root, "PATCH root", json!({ "is_disabled": true }), 403),
        (&root, "DELETE second/platform-roles/platform_admin", Value::Null, 204),
        (&admin, "PATCH third", json!({ "is_disabled": false }), 403),
        (&root, "DELETE second/platform-roles/platform_admin", Value::Null, 404),
    ] {
        let (method, path) = route.split_once(' ').unwrap();
        let reply = server
            .act_as(Some(token))
            .call(method.parse().unwrap(), &format!("^/users/{path}"), body)
            .await;
        assert_eq!(reply.0, status, "{route}: {}", reply.1);
    }
    let roles = server.get("^/users/platform-roles").await;
    assert_eq!(each(roles["holders"].as_array().unwrap(), "/user/username"), ["root", "third"]);
}

#[tokio::test]
async fn off_loopback_accounts_need_a_declared_proxy_and_then_the_cookie_is_secure() {
    let site = Site::without_embedder().await.with("FRED_AUTH", "accounts");
    for flags in [["--host", "0.0.0.0"], ["--public-url", "http://fred.example"]] {
        let refused = site.run(&[&["serve", "--port", "0"][..], &flags].concat()).await;
        assert!(refused.code == 1 && refused.stderr.contains("--public-url"), "{refused:?}");
    }
    let site = Site::without_embedder().await.with("FRED_PUBLIC_URL", "https://fred.example");
    assert!(site.run(&["serve", "--auth", "local"]).await.stderr.contains("would let everyone in"));
    let server = site.serve().await;
    let from_the_page =
        server.request(Method::GET, "/agents").header("origin", "https://fred.example");
    assert_eq!(from_the_page.send().await.unwrap().status(), 401);
    let link = site.run(&["user", "add", "root"]).await.stdout;
    let invitation = link.trim().strip_prefix("https://fred.example/invitation#").unwrap();
    let response = post(
        &server,
        "^/auth/invitation",
        json!({ "invitation": invitation, "password": PASSWORD }),
    )
    .await;
    assert!(response.headers()["set-cookie"].to_str().unwrap().contains("; Secure"));
}

#[tokio::test]
async fn an_admin_cannot_keep_an_invitation_for_later() {
    let (site, server) = with_root().await;
    let (root, admin) = (site.token(&["root"]).await, site.add_user("second").await);
    let promote =
        |name| server.act_as(Some(&root)).post(name, json!({ "relation": "platform_admin" }));
    promote("^/users/second/platform-roles").await;
    let accept = |invited: Value| {
        server.act_as(None).post(
            "^/auth/invitation",
            json!({ "invitation": invited["invitation"], "password": PASSWORD }),
        )
    };
    let invite = |name| server.act_as(Some(&admin)).post("^/users", json!({ "username": name }));
    let (promoted, plain) = (invite("promoted").await.1, invite("plain").await.1);

    promote("^/users/promoted/platform-roles").await;
    assert_eq!(accept(promoted).await.0, 403);
    server.act_as(Some(&root)).delete("^/users/second/platform-roles/platform_admin").await;
    assert_eq!(accept(plain).await.0, 403);
}

#[tokio::test]
async fn only_admins_start_research_runs_until_the_operator_opens_them() {
    let site = Databases::start().await.serving(Site::without_embedder().await, json!({}));
    let (root, member) = (site.add_user("root").await, site.add_user("member").await);
    let server = site.serve().await;
    for (token, status) in [(member, 403), (root, 202)] {
        let run = json!({ "wire_version": "1.2", "prompt": "Why?" });
        assert_eq!(server.act_as(Some(&token)).post("/v1/runs", run).await.0, status);
    }
}

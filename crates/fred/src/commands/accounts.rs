//! `fred user` and `fred token`. With a data folder they act as its operator; with `--url`, as `FRED_TOKEN`.

use std::{io, process::ExitCode};

use anyhow::Result;
use fred_control::BASE_PATH;
use reqwest::Method;
use serde_json::{Value, json};

use super::output::{notice, print, print_json};
use crate::{
    cli::{ClientOptions, TokenCommand, UserCommand, UserOptions},
    client::{Client, escaped, with_operator_client},
};

pub async fn user(command: UserCommand) -> Result<ExitCode> {
    match command {
        UserCommand::Add(options) => {
            invite("/users".into(), json!({ "username": options.name }), options).await
        }
        UserCommand::Reset(options) => {
            invite(format!("/users/{}/reset", escaped(&options.name)), Value::Null, options).await
        }
    }
}

pub async fn token(command: TokenCommand) -> Result<ExitCode> {
    let tokens = |user: &str| format!("/users/{}/tokens", escaped(user));
    match command {
        TokenCommand::Create { user, label, days, team, read_only, client } => {
            let new = json!({ "name": label, "expires_in_days": days, "team_id": team, "is_read_only": read_only });
            show(&client, Method::POST, &tokens(&user), new, |issued| line([&issued["token"]]))
                .await
        }
        TokenCommand::List { user, client } => {
            let describe = |token: &Value| {
                line(["id", "expires_at", "team_id", "name"].map(|key| &token[key]))
            };
            let describe_all =
                |all: &Value| all.as_array().into_iter().flatten().map(describe).collect();
            show(&client, Method::GET, &tokens(&user), Value::Null, describe_all).await
        }
        TokenCommand::Revoke { user, id, client } => {
            let path = format!("{}/{}", tokens(&user), escaped(&id));
            show(&client, Method::DELETE, &path, Value::Null, |_| String::new()).await
        }
    }
}

async fn invite(path: String, body: Value, options: UserOptions) -> Result<ExitCode> {
    let password = options.password_stdin.then(|| io::read_to_string(io::stdin())).transpose()?;
    let password = password.as_deref().map(|line| line.trim_end_matches(['\r', '\n']));
    // Before there is an account that a refused password would leave half made.
    if let Some(password) = password {
        fred_access::NewPassword::try_from(password.to_owned()).map_err(anyhow::Error::msg)?;
    }
    with_operator_client(&options.client, async |client| {
        let invited = call(client, Method::POST, &path, body).await?;
        match password {
            Some(password) => {
                let acceptance =
                    json!({ "invitation": invited["invitation"], "password": password });
                call(client, Method::POST, "/auth/invitation", acceptance).await?;
            }
            None if options.client.json => print_json(&invited)?,
            None => {
                notice("This page of Fred sets the password, once, within seven days:");
                print(&line([&invited["link"]]))?;
            }
        }
        let config = call(client, Method::GET, "/frontend/config", Value::Null).await?;
        if config["user_auth"]["enabled"] == false && !client.is_host() {
            notice("The running server asks nobody to sign in. Restart it with --auth accounts.");
        }
        Ok(ExitCode::SUCCESS)
    })
    .await
}

async fn show(
    options: &ClientOptions,
    method: Method,
    path: &str,
    body: Value,
    as_text: impl FnOnce(&Value) -> String,
) -> Result<ExitCode> {
    with_operator_client(options, async |client| {
        let reply = call(client, method, path, body).await?;
        if options.json {
            print_json(&reply)?
        } else {
            print(&as_text(&reply))?
        }
        Ok(ExitCode::SUCCESS)
    })
    .await
}

async fn call(client: &Client, method: Method, path: &str, body: Value) -> Result<Value> {
    let response = client.send(method, &format!("{BASE_PATH}{path}"), |to| to.json(&body)).await?;
    let reply = response.bytes().await?;
    Ok(if reply.is_empty() { Value::Null } else { serde_json::from_slice(&reply)? })
}

fn line<const N: usize>(fields: [&Value; N]) -> String {
    fields.map(|field| field.as_str().unwrap_or("-")).join("\t") + "\n"
}

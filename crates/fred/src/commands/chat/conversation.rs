//! Who is talking to whom, and what each line does to that.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use fred_sdk::{Channel, ChatMessage, EventKind, ExecuteRequest, Role};
use tokio::{signal::ctrl_c, time::sleep};

use super::{
    command::Command,
    editor::{Ids, Prompt},
    pause::Pause,
    reports,
    screen::Screen,
    transcript,
};
use crate::{
    cli::ChatOptions,
    client::{Client, Session, Turn},
    commands::{notice, output::print_json},
};

const CANCEL_PAUSE: Duration = Duration::from_millis(100);

pub struct Conversation<'a> {
    client: &'a Client,
    options: &'a ChatOptions,
    profile: Option<String>,
    agent: String,
    session: Session,
    pause: Option<Pause>,
    ids: Ids,
}

impl<'a> Conversation<'a> {
    pub async fn open(client: &'a Client, options: &'a ChatOptions) -> Result<Self> {
        client.finish_reading().await?;
        let profile = client.profile_of(options.client.settings.chat.model.as_deref()).await?;
        let mut session = Session::new(options.team.clone());
        session.id = options.session.clone().unwrap_or(session.id);
        let ids =
            Ids { agents: client.get("/agents").await?, sessions: session.siblings(client).await? };
        let agent = options.agent.as_ref().or(ids.agents.first()).context("Fred has no agents")?;
        let agent = known_agent(agent.clone(), &ids.agents)?;
        notice(&format!(
            "Talking with {agent} in session {}. /help lists the commands.",
            session.id
        ));
        Ok(Self { client, options, profile, agent, session, pause: None, ids })
    }

    pub fn prompt(&self) -> Prompt {
        let name = self.agent.rsplit('.').next().filter(|_| self.pause.is_none());
        let text = format!("{}> ", name.unwrap_or("reply"));
        Prompt { text, ids: self.ids.clone(), is_remembered: self.pause.is_none() }
    }

    /// Takes a line that is no command as a question, or as the reply to a pause.
    pub async fn say(&mut self, line: &str) -> Result<()> {
        match &self.pause {
            Some(pause) => self.run(pause.reply(line)?).await,
            None if line.is_empty() => Ok(()),
            None => self.run(ExecuteRequest { input: line.into(), ..Default::default() }).await,
        }
    }

    pub fn set_pause_aside(&mut self) {
        if self.pause.take().is_some() {
            notice("Left unanswered. Your next question refuses it.");
        }
    }

    pub async fn obey(&mut self, command: Command) -> Result<()> {
        let (client, session) = (self.client, &self.session);
        match command {
            Command::Agents => {
                self.ids.agents = client.get("/agents").await?;
                reports::list(&self.ids.agents, &self.agent)
            }
            Command::Agent { id } => {
                self.agent = known_agent(id, &self.ids.agents)?;
                Ok(())
            }
            Command::Sessions => {
                self.ids.sessions = session.siblings(client).await?;
                reports::list(&self.ids.sessions, &session.id)
            }
            Command::Session { id } => self.enter(session.sibling(id)).await,
            Command::New => self.enter(Session::new(session.team.clone())).await,
            Command::Team { id: None } => reports::pairs([("team", self.team())]),
            Command::Team { id } => self.enter(Session::new(id.filter(|id| id != "clear"))).await,
            Command::History { session: id } => {
                let session = id.map_or_else(|| session.clone(), |id| session.sibling(id));
                let history = session.history(client).await?;
                ensure!(!history.is_empty(), "session {} has no messages", session.id);
                transcript::print(&history)
            }
            Command::Checkpoints { limit } => reports::checkpoints(client, session, limit).await,
            Command::Checkpoint { session: id } => {
                reports::checkpoints_of(client, &session.sibling(id)).await
            }
            Command::Stats => reports::stats(client, session).await,
            Command::Kpi { pattern } => reports::kpi(client, &pattern.unwrap_or_default()).await,
            Command::Context => reports::pairs([
                ("server", client.url()),
                ("agent", &self.agent),
                (
                    "model",
                    self.options.client.settings.chat.model.as_deref().unwrap_or("the default"),
                ),
                ("team", self.team()),
                ("session", &session.id),
            ]),
            Command::Help { question } if question.is_empty() => Ok(Command::help().print()?),
            Command::Help { question } => self.run(help_request(question.join(" "))).await,
            Command::Quit => Ok(()),
        }
    }

    /// Takes up the pause or the running turn that the session was left with.
    pub async fn catch_up(&mut self) -> Result<()> {
        let history = self.session.history(self.client).await?;
        self.pause = Pause::pending_in(&history);
        if let Some(pause) = &self.pause {
            return pause.show();
        }
        if history.last().is_none_or(ends_turn) {
            return Ok(());
        }
        let (client, session) = (self.client, self.session.clone());
        self.follow(Turn::join(client, &session)).await
    }

    async fn enter(&mut self, session: Session) -> Result<()> {
        // First, as it fails for a team that is not the user's.
        self.ids.sessions = session.siblings(self.client).await?;
        notice(&format!("Now in session {}.", session.id));
        (self.session, self.pause) = (session, None);
        self.catch_up().await
    }

    async fn run(&mut self, mut request: ExecuteRequest) -> Result<()> {
        request.agent_id.get_or_insert_with(|| self.agent.clone());
        request.runtime_context.get_or_insert_default().chat_profile_id = self.profile.clone();
        let (client, session) = (self.client, self.session.clone());
        if !self.ids.sessions.contains(&session.id) {
            self.ids.sessions.push(session.id.clone());
        }
        self.follow(Turn::start(client, Some(&session), request)).await
    }

    async fn follow(&mut self, turn: impl Future<Output = Result<Turn<'a>>>) -> Result<()> {
        let outcome = tokio::select! {
            outcome = show(turn, self.options.client.json) => outcome,
            Err(error) = cancel_on_ctrl_c(self.client, &self.session) => Err(error),
        };
        // The server knows best what is pending: a reply may have failed, or come second.
        if !matches!(outcome, Ok(Ending::Over))
            && let Ok(history) = self.session.history(self.client).await
        {
            self.pause = Pause::pending_in(&history);
        }
        match outcome? {
            Ending::Over => self.pause = None,
            Ending::Paused => self.pause.iter().try_for_each(Pause::show)?,
        }
        Ok(())
    }

    fn team(&self) -> &str {
        self.session.team.as_deref().unwrap_or("personal")
    }
}

enum Ending {
    Paused,
    Over,
}

async fn show(turn: impl Future<Output = Result<Turn<'_>>>, as_json: bool) -> Result<Ending> {
    let (mut turn, mut screen, mut ending) = (turn.await?, Screen::default(), Ending::Over);
    while let Some(event) = turn.next().await? {
        if as_json {
            print_json(&event)?
        } else {
            screen.show(&event)?
        }
        if let EventKind::AwaitingHuman { .. } = event {
            ending = Ending::Paused;
        }
    }
    Ok(ending)
}

/// The turn's own stream then ends, once the session is free again.
async fn cancel_on_ctrl_c(client: &Client, session: &Session) -> Result<()> {
    ctrl_c().await?;
    // This request can overtake the one that starts the turn.
    while !session.cancel(client).await? {
        sleep(CANCEL_PAUSE).await;
    }
    Ok(())
}

fn ends_turn(message: &ChatMessage) -> bool {
    match message.channel {
        Channel::Final => message.role == Role::Assistant,
        // A graph goes on after the error of one node.
        Channel::Error => message.metadata.extras["node_id"].is_null(),
        _ => false,
    }
}

fn known_agent(id: String, agents: &[String]) -> Result<String> {
    ensure!(agents.contains(&id), "there is no agent {id}; there are {}", agents.join(", "));
    Ok(id)
}

fn help_request(question: String) -> ExecuteRequest {
    let mut request = ExecuteRequest { input: question, ..Default::default() };
    request.runtime_context.get_or_insert_default().context_prompt_text = Some(format!(
        "The user is in `fred chat`, a terminal client with these commands:\n{}",
        Command::help().as_str()
    ));
    request
}

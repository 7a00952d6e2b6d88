//! `fred chat`, driven through pipes.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional},
    net::{TcpListener, TcpStream},
    process::Child,
    sync::watch,
    time::{Duration, timeout},
};

use crate::support::{ASSISTANT, MockModel, Site};

const TESTER: &str = "fred.github.test_assistant";

/// A running `fred chat`, with both of its outputs in one stream, as a terminal has them.
struct Repl {
    process: Child,
    output: tokio::net::unix::pipe::Receiver,
    seen: Vec<u8>,
}

impl Repl {
    fn start(site: &Site, flags: &[&str]) -> Self {
        let (writer, output) = tokio::net::unix::pipe::pipe().unwrap();
        let writer = writer.into_blocking_fd().unwrap();
        let mut command = site.command(&[&["chat"], flags].concat());
        command.stdin(Stdio::piped()).stdout(writer.try_clone().unwrap()).stderr(writer);
        Self { process: command.spawn().unwrap(), output, seen: Vec::new() }
    }

    async fn type_in(&mut self, lines: impl AsRef<[u8]>) {
        self.process.stdin.as_mut().unwrap().write_all(lines.as_ref()).await.unwrap();
    }

    /// The deadline only turns a hang into a failure.
    async fn read_more(&mut self) -> bool {
        let read = timeout(Duration::from_secs(120), self.output.read_buf(&mut self.seen)).await;
        read.unwrap_or_else(|_| panic!("silent after: {}", self.text())).unwrap() > 0
    }

    async fn await_text(&mut self, text: &str) {
        while !self.text().contains(text) {
            assert!(self.read_more().await, "no {text:?} in: {}", self.text());
        }
    }

    fn press_ctrl_c(&self) {
        let pid = Pid::from_raw(self.process.id().unwrap().try_into().unwrap());
        kill_process(pid.unwrap(), Signal::INT).unwrap();
    }

    /// Types the last lines, and returns all that was shown.
    async fn end_with(mut self, lines: impl AsRef<[u8]>) -> String {
        self.type_in(lines).await;
        self.process.stdin = None;
        while self.read_more().await {}
        assert!(self.process.wait().await.unwrap().success(), "{}", self.text());
        self.text()
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.seen).into()
    }
}

async fn chat_with_tester(site: &Site, lines: impl AsRef<[u8]>) -> String {
    Repl::start(site, &["--agent", TESTER, "--session", "s/1"]).end_with(lines).await
}

#[track_caller]
fn assert_shows_in_order(text: &str, expected: &[&str]) {
    let mut rest = text;
    for piece in expected {
        rest =
            rest.split_once(piece).unwrap_or_else(|| panic!("no {piece:?} in turn in:\n{text}")).1;
    }
}

/// A relay to `url`, whose open connections are cut by each send on the channel.
async fn flaky_relay(url: &str) -> (String, watch::Sender<()>) {
    let target = url.trim_start_matches("http://").to_owned();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let relay_url = format!("http://{}", listener.local_addr().unwrap());
    let cut = watch::Sender::new(());
    let cuts = cut.clone();
    tokio::spawn(async move {
        while let Ok((mut near, _)) = listener.accept().await {
            let (mut far, mut cuts) =
                (TcpStream::connect(&target).await.unwrap(), cuts.subscribe());
            tokio::spawn(async move {
                tokio::select! {
                    _ = copy_bidirectional(&mut near, &mut far) => {}
                    _ = cuts.changed() => {}
                }
            });
        }
    });
    (relay_url, cut)
}

#[tokio::test]
async fn commands_show_agents_sessions_history_checkpoints_and_counters() {
    let site = Site::without_embedder().await;
    let lines = format!(
        "/agent {TESTER}\n/agents\n/session one\necho first\n/new\necho second\n/history one\n\
         /session one\n/sessions\n/checkpoints 5\n/checkpoint one\n/stats\n/kpi TURN\n/context\n\
         /help\n/help echo how?\n/quit\necho never\n"
    );
    let shown = Repl::start(&site, &[]).end_with(lines).await;
    assert_shows_in_order(
        &shown,
        &[
            "Talking with fred.github.rag_expert",
            &format!("* {TESTER}"),
            "Echo: echo first\n",
            "Echo: echo second\n",
            "> echo first\nEcho: echo first\n",
            "* one\n",
            "Checkpoints",
            "\none ",
            "Step",
            "thread count",
            " 2\n",
            "fred_turn",
            "team     personal\nsession  one\n",
            "/checkpoints [LIMIT]",
            "Echo: echo how?",
        ],
    );
    assert!(!shown.contains("never") && !shown.contains("error:"), "{shown}");
}

#[tokio::test]
async fn shows_thoughts_sources_links_and_maps_and_no_control_character() {
    let site = Site::without_embedder().await;
    let shown =
        chat_with_tester(&site, "think\ntrace\ngeo\nfiles\nerror\necho **a**\u{1b}[2J\n").await;
    assert_shows_in_order(
        &shown,
        &[
            "\n· ",
            "  [1] ",
            "\nMap:\n",
            ": Point [",
            "\nLink: ",
            "\n! The step ",
            "echo **a**[2J\n",
        ],
    );
}

#[tokio::test]
async fn no_error_ends_it() {
    let site = Site::without_embedder().await;
    let mut lines =
        format!("/nope\n/agent\n/agent x\n/team theirs\nfail\n{}\n", "x".repeat(5001)).into_bytes();
    lines.extend(b"\xff\n\n/team\necho alive\n");
    let shown = chat_with_tester(&site, lines).await;
    assert_eq!(shown.matches("error: ").count(), 7, "{shown}");
    assert_shows_in_order(
        &shown,
        &["no command /nope", "/agent ID", "no agent x", "team  personal", "Echo: echo alive"],
    );
}

#[tokio::test]
async fn each_team_has_its_own_sessions() {
    let site = Site::without_embedder().await;
    let _server = site.serve().await;
    site.set_role("crew", Some("team_member")).await;
    let repl = Repl::start(&site, &["--agent", TESTER, "--team", "crew", "--session", "ours"]);
    let lines = "echo hi\n/team clear\n/sessions\n/team crew\n/sessions\n/history ours\n";
    assert_shows_in_order(
        &repl.end_with(lines).await,
        &["There are none.", "  ours\n", "> echo hi"],
    );
}

#[tokio::test]
async fn a_pause_takes_a_number_or_a_text_even_after_a_restart() {
    let site = Site::without_embedder().await;
    let shown = chat_with_tester(&site, "hitl text\nOn Tuesday\nhitl choice\n").await;
    assert_shows_in_order(&shown, &["Type your reply.", "On Tuesday", "  3. "]);

    let shown = Repl::start(&site, &[]).end_with("/session s/1\n4\n2\n").await;
    assert_shows_in_order(&shown, &["  3. ", "the agent is waiting", "option_b"]);
}

#[tokio::test]
async fn only_its_choice_approves_a_tool_call() {
    let site = Site::without_embedder().await;
    let server = site.serve().await;
    let outcomes = async || {
        let history = server.history("s%2F1").await;
        Vec::from_iter(history.iter().filter_map(|message| message["parts"][0]["ok"].as_bool()))
    };

    let shown = chat_with_tester(&site, "approve\n\nyes please\n0\n").await;
    assert_eq!(shown.matches("the agent is waiting").count(), 3, "{shown}");
    assert!(outcomes().await.is_empty());
    let request = server.history("s%2F1").await.pop().unwrap();
    let arguments = request["parts"][0]["pending_calls"][0]["args_preview"].as_str().unwrap();
    assert_shows_in_order(&shown, &[arguments, "  1. ", "  2. "]);

    chat_with_tester(&site, "cancel\napprove\n1\n").await;
    assert_eq!(outcomes().await, [false, true]);
}

#[tokio::test]
async fn ctrl_c_cancels_the_turn_and_spares_the_server_that_it_hosts() {
    let site = Site::without_embedder().await;
    let mut repl = Repl::start(&site, &["--agent", TESTER]);
    repl.type_in("slow\n").await;
    repl.await_text("→ ").await;
    repl.press_ctrl_c();
    assert_shows_in_order(&repl.end_with("echo next\n").await, &["Cancelled.", "Echo: echo next"]);
}

#[tokio::test]
async fn a_dropped_connection_loses_and_repeats_nothing() {
    let model = MockModel::start().await;
    let site = Site::without_embedder().await.with_model(&model.url);
    let server = site.serve().await;
    let (url, cut) = flaky_relay(&server.url).await;
    let mut repl = Repl::start(&site, &["--url", &url, "--agent", ASSISTANT, "--session", "s"]);
    repl.type_in("!pause\n").await;
    repl.await_text("It is").await;
    cut.send_replace(());

    let mut onlooker = Repl::start(&site, &["--session", "s"]);
    onlooker.await_text("It is").await;
    model.go_on();
    for repl in [repl, onlooker] {
        let shown = repl.end_with("").await;
        assert!(shown.ends_with("commands.\nIt is so [1].\n"), "{shown}");
    }
}

#[tokio::test]
async fn the_model_flag_picks_a_profile() {
    let (usual, private) = (MockModel::start().await, MockModel::start().await);
    let site = Site::without_embedder().await.with("FRED_CONFIG", "fred.yaml");
    site.write(
        "fred.yaml",
        format!(
            "model: {{ url: '{}', name: usual }}\nmodel_profiles:\n  ours: {{ url: '{}', name: private }}",
            usual.url, private.url
        ),
    );
    Repl::start(&site, &["--agent", ASSISTANT, "--model", "private"]).end_with("A secret\n").await;
    assert_eq!(private.last_messages().last().unwrap(), "A secret");
    assert!(usual.last_messages().is_empty());
}

#[tokio::test]
async fn an_unknown_agent_team_or_model_fails_at_the_start() {
    let site = Site::without_embedder().await;
    let server = site.serve().await;
    for flag in ["--agent", "--team", "--model"] {
        let output = site.run(&["chat", "--url", &server.url, flag, "absent"]).await;
        assert!(output.code == 1 && output.stderr.starts_with("fred: "), "{output:?}");
    }
}

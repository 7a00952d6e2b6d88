//! A graph that produces every event and UI part without a model, for testing clients.
//! The start of the question picks the scenario.

mod content;
mod files;
mod pauses;
mod tools;

use std::time::Duration;

use fred_research::Workspaces;
use fred_sdk::{FieldSpec, FieldType, Graph, Prompt, Template, Tool, Turn, TurnError, async_trait};
use tokio::time::sleep;

use self::tools::TestTools;
use crate::document_tools::Library;

const SCENARIOS: [(&str, Node, &str); 16] = [
    ("echo", Node::Echo, "repeats the question"),
    ("model", Node::Model, "asks the chat model, if there is one"),
    ("hitl choice", Node::HitlChoice, "pauses on three choices"),
    ("hitl text", Node::HitlText, "pauses for free text"),
    ("trace", Node::Trace, "streams an answer with three made-up sources"),
    ("error", Node::Error, "fails in a node, and recovers"),
    ("think", Node::Think, "has a thought in each phase"),
    ("markdown", Node::Markdown, "writes rich Markdown, split inside a fence"),
    ("long", Node::Long, "streams 30 sentences slowly"),
    ("files", Node::Files, "writes the rest of the question to a file, and links to it"),
    ("geo", Node::Geo, "shows a map"),
    ("document", Node::Document, "searches your documents, and asks whether to keep the sources"),
    ("approve", Node::Approve, "calls a tool that needs approval"),
    ("slow", Node::Slow, "calls a tool that takes a minute"),
    ("tools", Node::Tools, "lets the chat model call those two tools"),
    ("fail", Node::Fail, "ends the turn with an error"),
];

pub(crate) struct TestAssistant {
    tools: TestTools,
    file_tools: Vec<Tool>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Node {
    Dispatch,
    Echo,
    Model,
    HitlChoice,
    HitlText,
    Trace,
    Error,
    Think,
    Markdown,
    Long,
    Files,
    Geo,
    Document,
    Approve,
    Slow,
    Tools,
    Fail,
    Help,
    Finalize,
}

#[derive(Default)]
pub(crate) struct State {
    scenario: Option<Node>,
    /// What follows the scenario's name in the question.
    argument: String,
    failure: Option<TurnError>,
}

impl TestAssistant {
    pub fn new(library: &Library, workspaces: &Workspaces) -> Self {
        Self { tools: TestTools::new(library), file_tools: workspaces.tools() }
    }
}

#[async_trait]
impl Graph for TestAssistant {
    type State = State;
    type Node = Node;

    const START: Node = Node::Dispatch;

    fn describe(&self) -> Template {
        let description = "Shows each kind of event without a model. Ask anything for the list.";
        let fields = vec![
            FieldSpec::system_prompt(""),
            FieldSpec::new(
                "prompts.planning",
                FieldType::Prompt,
                "Instructions for `model planning`",
            ),
            FieldSpec::new("prompts.routing", FieldType::Prompt, "Instructions for `model`"),
            FieldSpec::new(
                "settings.verbose",
                FieldType::Boolean,
                "Add the settings to each answer",
            ),
            FieldSpec::new("settings.delay_ms", FieldType::Integer, "Wait before each node")
                .between(0.0, 10_000.0),
            FieldSpec::new("settings.greeting", FieldType::String, "Greeting before an echo"),
            FieldSpec::select("settings.language", "Language", &["en", "fr"]),
            FieldSpec::new("settings.timeout_s", FieldType::Number, "A number"),
            FieldSpec::new("settings.notes", FieldType::TextMultiline, "Notes"),
            FieldSpec::new("settings.tags", FieldType::Array, "Tags"),
            FieldSpec::new("credentials.api_key", FieldType::Secret, "A secret"),
            FieldSpec::new(
                "credentials.webhook_url",
                FieldType::Url,
                "A URL, which is never called",
            ),
        ];
        Template {
            fields,
            ..Template::new("fred.github.test_assistant", "Test harness", description)
        }
    }

    async fn run(
        &self,
        node: Node,
        state: &mut State,
        turn: &mut dyn Turn,
    ) -> Result<(), TurnError> {
        if let Some(delay) = turn.setting("settings.delay_ms").as_u64() {
            sleep(Duration::from_millis(delay)).await;
        }
        match node {
            Node::Dispatch => dispatch(state, turn),
            Node::Echo => echo(turn),
            Node::Model => ask_model(&state.argument, turn).await?,
            Node::HitlChoice => pauses::choice(turn).await,
            Node::HitlText => pauses::text(turn).await,
            Node::Trace => content::trace(turn),
            Node::Error | Node::Fail => {
                return Err(TurnError("this scenario fails on purpose".into()));
            }
            Node::Think => content::think(turn).await,
            Node::Markdown => content::markdown(turn).await,
            Node::Long => content::long(turn).await,
            Node::Files => files::files(&self.file_tools, &state.argument, turn).await?,
            Node::Geo => content::geo(turn),
            Node::Document => self.tools.document(&state.argument, turn).await?,
            Node::Approve => self.tools.approve(turn).await,
            Node::Slow => self.tools.slow(turn).await?,
            Node::Tools => self.tools.react(turn).await?,
            Node::Help => self.help(turn),
            Node::Finalize => self.finalize(state, turn),
        }
        Ok(())
    }

    fn next(&self, node: Node, state: &State) -> Option<Node> {
        match node {
            Node::Dispatch => state.scenario.or(Some(Node::Help)),
            Node::Help | Node::Finalize => None,
            _ => Some(Node::Finalize),
        }
    }

    fn on_error(&self, node: Node, error: &TurnError, state: &mut State) -> Option<Node> {
        state.failure = Some(error.clone());
        matches!(node, Node::Error).then_some(Node::Finalize)
    }
}

impl TestAssistant {
    fn help(&self, turn: &mut dyn Turn) {
        let lines = SCENARIOS.map(|(prefix, _, effect)| format!("- `{prefix}` {effect}\n"));
        turn.say(&format!("Start your message with one of these:\n\n{}", lines.concat()));
        self.list_settings(turn);
    }

    fn finalize(&self, state: &State, turn: &mut dyn Turn) {
        if let Some(error) = &state.failure {
            turn.say(&format!("A node failed with an error ({error}), and the graph went on."));
        }
        if turn.setting("settings.verbose") == true {
            self.list_settings(turn);
        }
    }

    fn list_settings(&self, turn: &mut dyn Turn) {
        let fields = self.describe().fields;
        let lines = fields.iter().filter_map(|field| match (turn.setting(field.key), field.kind) {
            (value, _) if *value == field.default => None,
            (_, FieldType::Secret) => Some(format!("\n- `{}` is set", field.key)),
            (value, _) => Some(format!("\n- `{}` is {value}", field.key)),
        });
        let lines = Some(lines.collect::<String>()).filter(|lines| !lines.is_empty());
        turn.say(&format!(
            "\n\nSettings:{}",
            lines.as_deref().unwrap_or(" all at their defaults.")
        ));
    }
}

fn dispatch(state: &mut State, turn: &mut dyn Turn) {
    let question = turn.question().trim();
    let picked = SCENARIOS.into_iter().find_map(|(prefix, node, _)| {
        let (start, rest) = question.split_at_checked(prefix.len())?;
        start.eq_ignore_ascii_case(prefix).then(|| (prefix, node, rest.trim().to_owned()))
    });
    turn.status("dispatch", None);
    if let Some((prefix, node, argument)) = picked {
        turn.status(&prefix.replace(' ', "_"), None);
        (state.scenario, state.argument) = (Some(node), argument);
    }
}

fn echo(turn: &mut dyn Turn) {
    turn.status("echo", Some("reading"));
    turn.status("echo", Some("writing"));
    let setting = |key| turn.setting(key).as_str().filter(|text| !text.is_empty());
    let echo = format!("Echo: {}", turn.question());
    let paragraphs = [setting("settings.greeting"), Some(&echo), setting(FieldSpec::SYSTEM_PROMPT)];
    turn.say(&Vec::from_iter(paragraphs.into_iter().flatten()).join("\n\n"));
}

async fn ask_model(argument: &str, turn: &mut dyn Turn) -> Result<(), TurnError> {
    if turn.context_tokens().is_none() {
        turn.say("No chat model is connected.");
        return Ok(());
    }
    let key = if argument.to_lowercase().starts_with("planning") {
        "prompts.planning"
    } else {
        "prompts.routing"
    };
    let prompt = Prompt::new(turn.setting(key).as_str().unwrap_or_default(), turn.question());
    turn.generate(&prompt).await.map(drop)
}

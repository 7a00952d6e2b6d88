//! The agent: it looks things up until it can answer, and checks its answer before it gives it.

use fred_sdk::{
    Agent, FieldSpec, FieldType, Message, Prompt, Round, Template, Tool, Turn, TurnError, UiPart,
    async_trait,
};

use crate::{Assessment, Evidence, Grounding, Lookups, Workspaces};

const INSTRUCTIONS: &str = include_str!("instructions.md");

#[derive(Clone)]
pub struct ResearchAssistant {
    tools: Vec<Tool>,
}

/// One question's dealings with the model.
struct Inquiry {
    prompt: Prompt,
    turns_left: u64,
    evidence: Evidence,
    links: Vec<UiPart>,
}

impl ResearchAssistant {
    pub const ID: &str = "fred.github.research_assistant";
    /// The key of the field that holds the budget of model turns.
    pub(crate) const BUDGET: &str = "settings.max_iterations";
    pub(crate) const DEFAULT_BUDGET: u32 = 30;

    pub fn new(lookups: &Lookups, workspaces: &Workspaces) -> Self {
        Self { tools: [lookups.tools(), workspaces.tools()].concat() }
    }

    pub(crate) fn budget_field() -> FieldSpec {
        FieldSpec::new(Self::BUDGET, FieldType::Integer, "Model turns for one question")
            .between(1.0, 200.0)
            .with_default(Self::DEFAULT_BUDGET)
    }
}

#[async_trait]
impl Agent for ResearchAssistant {
    fn template(&self) -> Template {
        let description = "Answers from UniProt, PubChem, PubMed, Open Targets, Reactome and the \
            web. Words from your question are sent to those services.";
        let template = Template::new(Self::ID, "Research assistant", description)
            .with_field(FieldSpec::system_prompt(INSTRUCTIONS))
            .with_field(Self::budget_field());
        // Its budget counts model turns instead.
        Template { max_tool_calls: Some(usize::MAX), ..template }
    }

    async fn answer(&self, turn: &mut dyn Turn) -> Result<(), TurnError> {
        let budget = turn.setting(Self::BUDGET).as_u64().unwrap_or_default();
        let mut inquiry = Inquiry {
            prompt: Prompt::tuned(turn, turn.question()).with_tools(&self.tools).aside(),
            turns_left: budget,
            evidence: Evidence::default(),
            links: Vec::new(),
        };
        let mut answer = inquiry.next_draft(turn).await?.ok_or_else(|| {
            TurnError(format!(
                "the model had not answered when its turns ran out ({budget}); raise \
                 max_iterations, or ask a narrower question"
            ))
        })?;

        let assessment = inquiry.evidence.assess(&answer);
        if assessment.needs_repair() {
            turn.status("repair", None);
            inquiry.prompt.messages.push(Message::user(request_to_repair(&assessment)));
            // A flagged answer is worth more than none, so a repair that fails leaves the draft.
            match inquiry.next_draft(turn).await {
                Ok(Some(repaired)) => answer = repaired,
                Ok(None) => {}
                Err(error) => turn.notify(&format!("The answer was not repaired: {error}.")).await,
            }
        }

        if let Some(caveat) = caveat(&inquiry.evidence.assess(&answer)) {
            turn.notify(&caveat).await;
        }
        inquiry.links.into_iter().for_each(|link| turn.show(link));
        turn.say(&answer);
        Ok(())
    }
}

impl Inquiry {
    /// `None` if the budget runs out first.
    async fn next_draft(&mut self, turn: &mut dyn Turn) -> Result<Option<String>, TurnError> {
        while self.turns_left > 0 {
            self.turns_left -= 1;
            let results = match Round::play(turn, &mut self.prompt).await? {
                Round::Answered(draft) => return Ok(Some(draft)),
                Round::Called(results) => results,
            };
            for output in results.into_iter().flatten() {
                self.evidence.add(&output.content);
                self.links.retain(|link| !output.ui_parts.contains(link));
                self.links.extend(output.ui_parts);
            }
        }
        Ok(None)
    }
}

fn request_to_repair(assessment: &Assessment) -> String {
    let fault = match unverified(assessment) {
        Some(list) => format!(
            "No lookup returned these identifiers in your answer: {list}. Look each one up, or \
             take it out."
        ),
        None => "Your answer cites none of the records that the lookups returned. Cite those that \
            it rests on, by identifier or link."
            .into(),
    };
    format!("{fault} Then write the whole answer again, without mentioning this message.")
}

/// What the reader must know of an answer that is not grounded.
fn caveat(assessment: &Assessment) -> Option<String> {
    let basis = match assessment.grounding {
        Grounding::Grounded => return None,
        Grounding::None => "No lookup returned a record, so this answer does not rest on one.",
        Grounding::Partial if assessment.cites_a_record => {
            "Only part of this answer was looked up."
        }
        Grounding::Partial => "This answer cites none of the records that were looked up.",
    };
    Some(match unverified(assessment) {
        Some(list) => format!("{basis} Check these identifiers, which no lookup returned: {list}."),
        None => basis.into(),
    })
}

fn unverified(assessment: &Assessment) -> Option<String> {
    let identifiers = assessment.unverified_identifiers.iter().map(ToString::to_string);
    Some(Vec::from_iter(identifiers).join(", ")).filter(|list| !list.is_empty())
}

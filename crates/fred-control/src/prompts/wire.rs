//! A prompt as it is sent, and as it is shown.

use fred_store::{JsonText, Millis};
use serde::{Deserialize, Serialize};
use sqlx::FromRow;
use utoipa::ToSchema;

use super::{MAX_NAME_CHARS, MAX_TAGS, error::PromptError};
use crate::{Line, Text};

#[derive(Deserialize, ToSchema)]
pub(super) struct PromptDraft {
    #[schema(value_type = String)]
    name: Line<MAX_NAME_CHARS>,
    #[schema(value_type = String)]
    text: Text<100_000>,
    #[schema(value_type = Option<String>)]
    description: Option<Text<500>>,
    #[serde(default)]
    category: PromptCategory,
    #[schema(value_type = Option<String>)]
    emoji: Option<Text<16>>,
    #[serde(default)]
    #[schema(value_type = Vec<String>)]
    tags: Vec<Line<64>>,
}

/// What a prompt's author chooses besides its text, and what a copy keeps.
#[derive(Clone, Serialize, ToSchema, FromRow)]
pub(super) struct PromptLabel {
    pub name: String,
    pub description: Option<String>,
    pub category: PromptCategory,
    pub emoji: Option<String>,
    #[sqlx(try_from = "JsonText<Vec<String>>")]
    #[schema(value_type = Vec<String>)]
    pub tags: PromptTags,
}

#[derive(Clone, Serialize)]
pub(super) struct PromptTags(Vec<String>);

#[derive(Clone, Copy, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum PromptCategory {
    DocAssist,
    Summary,
    Extraction,
    Writing,
    Analysis,
    Monitoring,
    Migration,
    Conversational,
    Integration,
    #[default]
    Other,
}

fred_store::stored_by_name!(PromptCategory);

#[derive(Serialize, ToSchema, FromRow)]
pub(super) struct PromptSummary {
    pub id: String,
    /// The team that has it; in the marketplace, its author.
    team_id: String,
    #[serde(flatten)]
    #[sqlx(flatten)]
    pub label: PromptLabel,
    text_preview: String,
    /// Always false: Fred ships no prompts.
    #[sqlx(skip)]
    is_default: bool,
    #[sqlx(try_from = "i64")]
    published: bool,
    /// Null in the marketplace.
    pub created_by: Option<String>,
    version: i64,
    import_count: i64,
    /// How often it was used.
    session_count: i64,
    score: Option<f64>,
    #[schema(value_type = String)]
    created_at: Millis,
    #[schema(value_type = String)]
    updated_at: Millis,
}

#[derive(Serialize, ToSchema, FromRow)]
pub(super) struct Prompt {
    #[serde(flatten)]
    #[sqlx(flatten)]
    pub summary: PromptSummary,
    pub text: String,
}

/// SQL around the columns of a [`PromptSummary`], which leave the full text in the database.
macro_rules! with_summary {
    ($before:literal, $after:literal) => {
        concat!(
            $before,
            " id, team_id, name, description, category, emoji, tags,
              substr(text, 1, 200) AS text_preview, published, created_by, version, import_count,
              session_count, score, created_at, updated_at ",
            $after
        )
    };
}

pub(super) use with_summary;

impl PromptDraft {
    pub fn label_and_text(&self) -> Result<(PromptLabel, &str), PromptError> {
        if self.text.trim().is_empty() {
            return Err(PromptError::Blank);
        }
        if self.tags.len() > MAX_TAGS {
            return Err(PromptError::TooManyTags);
        }
        let label = PromptLabel {
            name: self.name.to_string(),
            description: self.description.as_deref().map(str::to_owned),
            category: self.category,
            emoji: self.emoji.as_deref().map(str::to_owned),
            tags: PromptTags(self.tags.iter().map(|tag| tag.to_string()).collect()),
        };
        Ok((label, &self.text))
    }
}

impl From<JsonText<Vec<String>>> for PromptTags {
    fn from(stored: JsonText<Vec<String>>) -> Self {
        Self(stored.0)
    }
}

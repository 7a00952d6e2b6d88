//! How an agent appears in the catalog, and what can be set on it.

use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

#[derive(Debug, Clone)]
pub struct Template {
    pub id: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub kind: AgentKind,
    pub fields: Vec<FieldSpec>,
    /// Replaces the platform's cap on the tool calls of one turn.
    pub max_tool_calls: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AgentKind {
    React,
    Graph,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct FieldSpec {
    pub key: &'static str,
    #[serde(rename = "type")]
    pub kind: FieldType,
    pub title: &'static str,
    pub default: Value,
    /// What a `select` offers.
    #[serde(rename = "enum")]
    pub options: Option<Vec<&'static str>>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    /// Hints for a form.
    #[schema(value_type = std::collections::HashMap<String, Value>)]
    pub ui: Map<String, Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FieldType {
    String,
    Text,
    TextMultiline,
    Number,
    Integer,
    Boolean,
    Select,
    Array,
    Object,
    Prompt,
    /// Never stored with a conversation.
    Secret,
    Url,
}

impl Template {
    pub fn new(id: &'static str, title: &'static str, description: &'static str) -> Self {
        let kind = AgentKind::React;
        Self { id, title, description, kind, fields: Vec::new(), max_tool_calls: None }
    }

    pub fn with_field(mut self, field: FieldSpec) -> Self {
        self.fields.push(field);
        self
    }
}

impl FieldSpec {
    /// The key of the field that replaces an agent's instructions.
    pub const SYSTEM_PROMPT: &str = "prompts.system";

    pub fn new(key: &'static str, kind: FieldType, title: &'static str) -> Self {
        let (default, ui) = (Value::Null, Map::new());
        Self { key, kind, title, default, options: None, min: None, max: None, ui }
    }

    pub fn system_prompt(default: &str) -> Self {
        Self::new(Self::SYSTEM_PROMPT, FieldType::Prompt, "Instructions").with_default(default)
    }

    pub fn select(key: &'static str, title: &'static str, options: &[&'static str]) -> Self {
        Self { options: Some(options.to_vec()), ..Self::new(key, FieldType::Select, title) }
    }

    pub fn with_default(self, default: impl Into<Value>) -> Self {
        Self { default: default.into(), ..self }
    }

    pub fn between(self, min: f64, max: f64) -> Self {
        Self { min: Some(min), max: Some(max), ..self }
    }

    /// The error completes "this field takes …".
    pub fn check(&self, value: &Value) -> Result<(), String> {
        let (fits, expected) = match (self.kind, &self.options) {
            (_, Some(options)) => (
                options.iter().any(|option| value == option),
                format!("one of {}", options.join(", ")),
            ),
            (FieldType::Number, _) => (value.is_number(), "a number".into()),
            (FieldType::Integer, _) => (value.is_i64(), "a whole number".into()),
            (FieldType::Boolean, _) => (value.is_boolean(), "true or false".into()),
            (FieldType::Array, _) => (value.is_array(), "a list".into()),
            (FieldType::Object, _) => (value.is_object(), "an object".into()),
            _ => (value.is_string(), "text".into()),
        };
        match (value.as_f64(), self.min, self.max) {
            _ if !fits => Err(expected),
            (Some(number), Some(min), _) if number < min => Err(format!("at least {min}")),
            (Some(number), _, Some(max)) if number > max => Err(format!("at most {max}")),
            _ => Ok(()),
        }
    }
}

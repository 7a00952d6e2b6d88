//! The lines of an upload's reply.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct UploadEvent {
    pub step: UploadStep,
    pub status: UploadStatus,
    /// As it was sent. Null on the last line.
    pub filename: Option<String>,
    /// Set on each file's last line.
    pub outcome: Option<UploadOutcome>,
    pub error: Option<String>,
    pub warnings: Vec<String>,
    pub document_uid: Option<String>,
    pub task_id: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
pub enum UploadStep {
    /// The file was refused, or is there already.
    #[serde(rename = "upload preparation")]
    Preparation,
    /// The file is stored, and will be indexed whatever becomes of this connection.
    #[serde(rename = "queued for processing")]
    Queued,
    Finished,
    #[serde(rename = "done")]
    Done,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum UploadStatus {
    Success,
    Ignored,
    Failed,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum UploadOutcome {
    Added,
    Replaced,
    Unchanged,
    Failed,
}

impl UploadEvent {
    pub(super) fn new(step: UploadStep, filename: Option<String>) -> Self {
        let status = UploadStatus::Success;
        let warnings = Vec::new();
        Self {
            step,
            status,
            filename,
            outcome: None,
            error: None,
            warnings,
            document_uid: None,
            task_id: None,
        }
    }

    pub(super) fn done(any_failed: bool) -> Self {
        let status = if any_failed { UploadStatus::Failed } else { UploadStatus::Success };
        Self { status, ..Self::new(UploadStep::Done, None) }
    }

    pub fn refused(filename: String, reason: impl ToString) -> Self {
        Self::new(UploadStep::Preparation, Some(filename)).failed(reason)
    }

    pub fn unchanged(filename: String, document_uid: String) -> Self {
        let event = Self::new(UploadStep::Preparation, Some(filename));
        Self { document_uid: Some(document_uid), ..event.ended(UploadOutcome::Unchanged) }
    }

    pub(super) fn failed(self, reason: impl ToString) -> Self {
        Self { error: Some(reason.to_string()), ..self.ended(UploadOutcome::Failed) }
    }

    pub(super) fn ended(self, outcome: UploadOutcome) -> Self {
        let status = match outcome {
            UploadOutcome::Added | UploadOutcome::Replaced => UploadStatus::Success,
            UploadOutcome::Unchanged => UploadStatus::Ignored,
            UploadOutcome::Failed => UploadStatus::Failed,
        };
        Self { status, outcome: Some(outcome), ..self }
    }
}

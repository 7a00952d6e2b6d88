//! A target, a disease or a drug. One type reads all three, since each nests the others.

use serde::Deserialize;

use super::Kind;
use crate::{lookups::distinct, record::Record};

/// From the most advanced. A withdrawn drug was once approved; an unknown stage sorts last.
const STAGES: [&str; 12] = [
    "PHASE_4",
    "APPROVAL",
    "WITHDRAWAL",
    "PREAPPROVAL",
    "PHASE_3",
    "PHASE_2_3",
    "PHASE_2",
    "PHASE_1_2",
    "PHASE_1",
    "EARLY_PHASE_1",
    "IND",
    "PRECLINICAL",
];
const DISEASES_OF_A_DRUG: usize = 5;
const TARGETS_OF_A_MECHANISM: usize = 10;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Entity {
    id: Option<String>,
    approved_symbol: Option<String>,
    #[serde(alias = "approvedName")]
    name: Option<String>,
    description: Option<String>,
    #[serde(rename = "drugType", alias = "biotype")]
    category: Option<String>,
    maximum_clinical_stage: Option<String>,
    associated_diseases: Option<List<Link>>,
    associated_targets: Option<List<Link>>,
    drug_and_clinical_candidates: Option<List<Link>>,
    indications: Option<List<Link>>,
    mechanisms_of_action: Option<List<Mechanism>>,
}

#[derive(Deserialize)]
struct List<T> {
    count: Option<u64>,
    rows: Vec<T>,
}

/// An association, which has scores, or a clinical use, which has a stage.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Link {
    /// Null where Open Targets could not identify what its source named.
    #[serde(alias = "target", alias = "disease", alias = "drug")]
    other: Option<Entity>,
    score: Option<f64>,
    #[serde(default)]
    datatype_scores: Vec<Score>,
    max_clinical_stage: Option<String>,
    #[serde(default)]
    diseases: Vec<Link>,
}

#[derive(Deserialize)]
struct Score {
    id: String,
    score: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Mechanism {
    mechanism_of_action: String,
    action_type: Option<String>,
    #[serde(default)]
    targets: Vec<Entity>,
}

impl Entity {
    pub fn is_blank(&self) -> bool {
        self.id.is_none() && self.lists().iter().all(|(.., list)| list.is_none())
    }

    pub fn record(&self, kind: Kind, id: &str, rows: usize) -> Record {
        let id = self.id.as_deref().unwrap_or(id);
        let mechanisms = self.mechanisms_of_action.iter().flat_map(|list| &list.rows);
        let mut record = self
            .named(Record::default().with("kind", kind.name()).with("id", id))
            .with("max_stage", &self.maximum_clinical_stage)
            .with("url", format!("https://platform.opentargets.org/{}/{id}", kind.name()))
            .with("description", &self.description)
            .with_records("mechanisms", mechanisms.take(rows).map(Mechanism::record));
        for (key, total_key, list) in self.lists() {
            let Some(list) = list else { continue };
            // Clinical lists come whole and unsorted. Associations have no stage, and keep their order.
            let mut links: Vec<_> = list.rows.iter().collect();
            links.sort_by_key(|link| link.stage_rank());
            record = record
                .with(total_key, list.count.unwrap_or(list.rows.len() as u64))
                .with_records(key, links.into_iter().filter_map(Link::record).take(rows));
        }
        record
    }

    fn lists(&self) -> [(&'static str, &'static str, &Option<List<Link>>); 4] {
        [
            ("diseases", "total_diseases", &self.associated_diseases),
            ("targets", "total_targets", &self.associated_targets),
            ("drugs", "total_drugs", &self.drug_and_clinical_candidates),
            ("indications", "total_indications", &self.indications),
        ]
    }

    fn mention(&self) -> Record {
        self.named(Record::default().with("id", &self.id))
    }

    fn named(&self, record: Record) -> Record {
        record
            .with("symbol", &self.approved_symbol)
            .with("name", &self.name)
            .with("type", &self.category)
    }
}

impl Link {
    fn stage_rank(&self) -> usize {
        let is_own = |stage: &&str| self.max_clinical_stage.as_deref() == Some(stage);
        STAGES.iter().position(is_own).unwrap_or(STAGES.len())
    }

    fn record(&self) -> Option<Record> {
        let evidence = self.datatype_scores.iter().map(|it| format!("{} {:.2}", it.id, it.score));
        let mut diseases =
            distinct(self.diseases.iter().filter_map(|it| it.other.as_ref()?.name.as_ref()));
        let more = diseases.len().saturating_sub(DISEASES_OF_A_DRUG);
        diseases.truncate(DISEASES_OF_A_DRUG);
        let record = (self.other.as_ref()?.mention())
            .with("score", self.score.map(|score| (score * 1000.0).round() / 1000.0))
            .with("evidence", evidence.collect::<Vec<_>>().join(", "))
            .with("max_stage", &self.max_clinical_stage)
            // Not "approved for": the stage is the drug's highest in any of them.
            .with("studied_in", diseases)
            .with("studied_in_more", (more > 0).then_some(more));
        Some(record)
    }
}

impl Mechanism {
    fn record(&self) -> Record {
        Record::default()
            .with("mechanism", &self.mechanism_of_action)
            .with("action", &self.action_type)
            .with_records(
                "targets",
                self.targets.iter().take(TARGETS_OF_A_MECHANISM).map(Entity::mention),
            )
    }
}

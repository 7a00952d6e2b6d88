//! A paper, whichever utility described it.

use crate::record::Record;

const NAMED_AUTHORS: usize = 3;
/// Shared by the papers of one body.
const ABSTRACT_CHARS: usize = 15_000;

#[derive(Default)]
pub(super) struct Article {
    pub pmid: u64,
    pub title: String,
    pub authors: Vec<String>,
    pub journal: String,
    pub published: String,
    pub doi: Option<String>,
    pub publication_types: Vec<String>,
    pub abstract_text: String,
    pub notices: Vec<Notice>,
}

/// A link to another publication that bears on whether this one can be trusted.
pub(super) struct Notice {
    pub kind: NoticeKind,
    pub citation: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum NoticeKind {
    RetractedIn,
    RetractionOf,
    ConcernIn,
    ErratumIn,
}

impl Article {
    pub fn warning(&self) -> Option<String> {
        let problem = if self.is_retracted() {
            "has been RETRACTED"
        } else if !self.citations(NoticeKind::ConcernIn).is_empty() {
            "is the subject of an expression of concern"
        } else {
            return None;
        };
        Some(format!("PMID {} {problem}.", self.pmid))
    }

    pub fn record(&self, papers_in_body: usize) -> Record {
        let mut authors: Vec<_> =
            self.authors.iter().take(NAMED_AUTHORS).map(String::as_str).collect();
        authors.extend((self.authors.len() > NAMED_AUTHORS).then_some("et al."));
        Record::default()
            .with("pmid", self.pmid.to_string())
            .with("retracted", self.is_retracted().then_some(true))
            .with("title", &self.title)
            .with("authors", authors.join(", "))
            .with("journal", &self.journal)
            .with("published", &self.published)
            .with("doi", &self.doi)
            .with("publication_types", &self.publication_types)
            .with("retracted_in", self.citations(NoticeKind::RetractedIn))
            .with("retraction_of", self.citations(NoticeKind::RetractionOf))
            .with("expression_of_concern_in", self.citations(NoticeKind::ConcernIn))
            .with("erratum_in", self.citations(NoticeKind::ErratumIn))
            .with("url", format!("https://pubmed.ncbi.nlm.nih.gov/{}/", self.pmid))
            .with_prose("abstract", &self.abstract_text, ABSTRACT_CHARS / papers_in_body)
    }

    fn is_retracted(&self) -> bool {
        self.publication_types.iter().any(|kind| kind == "Retracted Publication")
            || !self.citations(NoticeKind::RetractedIn).is_empty()
    }

    fn citations(&self, kind: NoticeKind) -> Vec<&str> {
        let notices = self.notices.iter().filter(|notice| notice.kind == kind);
        notices.map(|notice| notice.citation.as_str()).collect()
    }
}

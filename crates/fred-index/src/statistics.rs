//! BM25's statistics, over one team's passages. Over all of them, a score would tell one team which
//! words another's documents hold.

use tantivy::{
    DocAddress, Searcher, Term,
    query::{Bm25StatisticsProvider, BooleanQuery, Query, TermQuery},
    schema::{Field, IndexRecordOption},
};

use crate::search::Snapshot;

pub(crate) struct TeamStatistics<'a> {
    searcher: &'a Searcher,
    terms: Field,
    /// `None` when the index holds no other team's passages, and so has the figures ready.
    share: Option<Share>,
}

struct Share {
    team: TermQuery,
    passages: u64,
    tokens: u64,
}

impl<'a> TeamStatistics<'a> {
    pub fn new(snapshot: &'a Snapshot, team: &str) -> tantivy::Result<Self> {
        let Snapshot { searcher, fields, .. } = snapshot;
        let (terms, team) = (fields.terms, Term::from_field_text(fields.team, team));
        if searcher.doc_freq(&team)? == searcher.total_num_docs()? {
            return Ok(Self { searcher, terms, share: None });
        }
        let lengths =
            searcher.segment_readers().iter().map(|segment| segment.get_fieldnorms_reader(terms));
        let lengths = lengths.collect::<tantivy::Result<Vec<_>>>()?;
        let (team, mut passages, mut tokens) =
            (TermQuery::new(team, IndexRecordOption::Basic), 0, 0);
        snapshot.for_each_match(&team, |DocAddress { segment_ord, doc_id }| {
            passages += 1;
            tokens += u64::from(lengths[segment_ord as usize].fieldnorm(doc_id));
        })?;
        Ok(Self { searcher, terms, share: Some(Share { team, passages, tokens }) })
    }
}

impl Bm25StatisticsProvider for TeamStatistics<'_> {
    fn total_num_tokens(&self, field: Field) -> tantivy::Result<u64> {
        self.share
            .as_ref()
            .map_or_else(|| self.searcher.total_num_tokens(field), |share| Ok(share.tokens))
    }

    fn total_num_docs(&self) -> tantivy::Result<u64> {
        self.share
            .as_ref()
            .map_or_else(|| self.searcher.total_num_docs(), |share| Ok(share.passages))
    }

    fn doc_freq(&self, term: &Term) -> tantivy::Result<u64> {
        let Some(Share { team, .. }) = &self.share else { return self.searcher.doc_freq(term) };
        // The other fields only filter.
        if term.field() != self.terms {
            return Ok(0);
        }
        let holders = Box::new(TermQuery::new(term.clone(), IndexRecordOption::Basic));
        Ok(BooleanQuery::intersection(vec![holders, Box::new(team.clone())]).count(self.searcher)?
            as u64)
    }
}

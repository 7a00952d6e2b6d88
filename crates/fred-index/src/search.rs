//! Ranks passages. The filter applies before ranking, so it never costs a result.

use std::{
    collections::BTreeSet,
    ops::Range,
    sync::{Arc, PoisonError, RwLock},
};

use tantivy::{
    DocAddress, DocId, ReloadPolicy, Searcher, Term,
    collector::{TopDocs, TopNComputer, sort_key::NaturalComparator},
    query::{BooleanQuery, ConstScoreQuery, EnableScoring, Query, TermQuery, TermSetQuery},
    schema::{Field, IndexRecordOption},
};

use crate::{
    IndexError, Keywords, Language,
    fusion::{CANDIDATES, Ranked, fuse},
    schema::{Fields, PASSAGE_ID, VectorColumns},
    statistics::TeamStatistics,
    vectors::{QueryVector, VectorFile, Vectors},
};

/// Added to the 0-to-1 score of a passage that holds the references asked for, because to an
/// embedder `EXG-042` and `EXG-043` mean the same.
const REFERENCE_BONUS: f32 = 0.25;

#[derive(Clone)]
pub struct Index(Arc<RwLock<Arc<Snapshot>>>);

/// Which passages a search may see. `None` does not narrow; an empty list matches nothing.
#[derive(Debug, Clone)]
pub struct Filter {
    pub team: String,
    pub folders: Option<Vec<String>>,
    pub documents: Option<Vec<String>>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ranking {
    Hybrid,
    Semantic,
    /// As hybrid, among the passages that hold every keyword.
    Strict,
}

#[derive(Debug)]
pub struct Hit {
    pub passage_id: String,
    pub score: f32,
    /// The cosine of each window. Empty if vectors had no say on this passage.
    pub similarities: Vec<f32>,
}

pub struct Results {
    pub hits: Vec<Hit>,
    pub keywords: Keywords,
}

/// The index as of one commit.
pub(crate) struct Snapshot {
    pub searcher: Searcher,
    pub fields: Fields,
    vectors: Vectors,
    columns: Vec<VectorColumns>,
    languages: BTreeSet<Language>,
}

impl Index {
    pub(crate) fn new(snapshot: Snapshot) -> Self {
        Self(Arc::new(RwLock::new(Arc::new(snapshot))))
    }

    pub(crate) fn snapshot(&self) -> Arc<Snapshot> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(crate) fn replace(&self, snapshot: Snapshot) {
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(snapshot);
    }

    pub fn is_empty(&self) -> bool {
        self.snapshot().searcher.num_docs() == 0
    }

    pub fn has_passages_in(&self, language: Language) -> bool {
        self.snapshot().languages.contains(&language)
    }

    /// Without the question's `vector`, keywords alone rank.
    pub fn search(
        &self,
        question: &str,
        vector: Option<&[f32]>,
        filter: &Filter,
        ranking: Ranking,
        limit: usize,
    ) -> Result<Results, IndexError> {
        let snapshot = self.snapshot();
        let statistics = TeamStatistics::new(&snapshot, &filter.team)?;
        let keywords =
            Keywords::parse(question, &snapshot.languages, &statistics, snapshot.fields.terms)?;
        let vector = vector.map(QueryVector::new);
        let search = Search {
            snapshot: &snapshot,
            statistics,
            keywords: &keywords,
            vector,
            filter,
            ranking,
        };

        let mut ranked = search.rank()?;
        ranked.truncate(limit);
        let hits = ranked
            .into_iter()
            .map(|(score, at)| search.hit(score, at))
            .collect::<Result<_, _>>()?;
        Ok(Results { hits, keywords })
    }
}

impl Snapshot {
    pub fn take(
        index: &tantivy::Index,
        fields: Fields,
        vectors: &VectorFile,
    ) -> Result<Self, IndexError> {
        let reader: tantivy::IndexReader =
            index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
        let searcher = reader.searcher();
        let (mut columns, mut languages) = (Vec::new(), BTreeSet::new());
        for segment in searcher.segment_readers() {
            columns.push(VectorColumns::open(segment)?);
            let inverted = segment.inverted_index(fields.language)?;
            let mut codes = inverted.terms().stream()?;
            while let Some((code, _)) = codes.next() {
                languages.insert(Language::from_code(&String::from_utf8_lossy(code)));
            }
        }
        Ok(Self { searcher, fields, vectors: vectors.map()?, columns, languages })
    }

    pub fn slots_of(&self, document: &Term) -> tantivy::Result<Vec<Range<usize>>> {
        let mut slots = Vec::new();
        let query = TermQuery::new(document.clone(), IndexRecordOption::Basic);
        self.for_each_match(&query, |at| slots.push(self.columns(at).slots(at.doc_id)))?;
        Ok(slots)
    }

    fn columns(&self, at: DocAddress) -> &VectorColumns {
        &self.columns[at.segment_ord as usize]
    }

    pub fn for_each_match(
        &self,
        query: &dyn Query,
        mut visit: impl FnMut(DocAddress),
    ) -> tantivy::Result<()> {
        let weight = query.weight(EnableScoring::disabled_from_searcher(&self.searcher))?;
        for (ordinal, segment) in (0..).zip(self.searcher.segment_readers()) {
            weight.for_each_no_score(segment, &mut |block: &[DocId]| {
                let alive = block.iter().filter(|&&passage| !segment.is_deleted(passage));
                alive.for_each(|&passage| visit(DocAddress::new(ordinal, passage)));
            })?;
        }
        Ok(())
    }
}

struct Search<'a> {
    snapshot: &'a Snapshot,
    statistics: TeamStatistics<'a>,
    keywords: &'a Keywords,
    vector: Option<QueryVector>,
    filter: &'a Filter,
    ranking: Ranking,
}

impl Search<'_> {
    fn rank(&self) -> tantivy::Result<Ranked<DocAddress>> {
        let by_vectors = match self.ranking {
            Ranking::Semantic => return self.best_by_vectors(&*self.filtered([])),
            Ranking::Hybrid => self.best_by_vectors(&*self.filtered([]))?,
            Ranking::Strict => self.best_by_vectors(&*self.filtered([self.keyword_query()]))?,
        };
        let by_keywords = self.best_by_keywords(&*self.filtered([self.keyword_query()]))?;
        // If the question is in the embedder's language, a word that another language shares is weak evidence.
        let suits_embedder =
            !by_vectors.is_empty() && self.keywords.language == Some(Language::ENGLISH);
        let mut scores =
            fuse(&by_keywords, &by_vectors, |at| suits_embedder || self.vectors_count(at));

        if !self.keywords.references.is_empty() {
            let terms = self.snapshot.fields.terms;
            let references =
                self.keywords.references.iter().map(|reference| term(terms, reference));
            self.snapshot.for_each_match(&*self.filtered(references), |at| {
                scores.entry(at).and_modify(|score| *score += REFERENCE_BONUS);
            })?;
        }
        let mut ranked: Vec<_> = scores.into_iter().map(|(at, score)| (score, at)).collect();
        // Of equals, the one with vectors behind it.
        ranked.sort_by(|a, b| {
            b.0.total_cmp(&a.0).then_with(|| self.vectors_count(b.1).cmp(&self.vectors_count(a.1)))
        });
        Ok(ranked)
    }

    fn best_by_keywords(&self, query: &dyn Query) -> tantivy::Result<Ranked<DocAddress>> {
        let best = TopDocs::with_limit(CANDIDATES).order_by_score();
        self.snapshot.searcher.search_with_statistics_provider(query, &best, &self.statistics)
    }

    /// A passage is as close as its closest window.
    fn best_by_vectors(&self, among: &dyn Query) -> tantivy::Result<Ranked<DocAddress>> {
        let mut best = TopNComputer::new_with_comparator(CANDIDATES, NaturalComparator);
        if self.vector.is_some() {
            self.snapshot.for_each_match(among, |at| {
                if let Some(similarity) = self.similarities(at).reduce(f32::max) {
                    best.push(similarity, at);
                }
            })?;
        }
        Ok(best.into_sorted_vec().into_iter().map(|entry| (entry.sort_key, entry.doc)).collect())
    }

    fn vectors_count(&self, at: DocAddress) -> bool {
        self.vector.is_some()
            && (self.ranking == Ranking::Semantic || self.snapshot.columns(at).fuses(at.doc_id))
    }

    fn similarities(&self, at: DocAddress) -> impl Iterator<Item = f32> {
        let vector = self.vector.iter().filter(move |_| self.vectors_count(at));
        vector.flat_map(move |vector| {
            self.snapshot.vectors.similarities(vector, self.snapshot.columns(at).slots(at.doc_id))
        })
    }

    /// Each passage meets the question as stemmed in the passage's own language.
    fn keyword_query(&self) -> Box<dyn Query> {
        let fields = self.snapshot.fields;
        let clauses = self.keywords.by_language.iter().map(|(language, keywords)| {
            let terms = keywords.iter().map(|keyword| term(fields.terms, &keyword.term)).collect();
            let terms = match self.ranking {
                Ranking::Strict => BooleanQuery::intersection(terms),
                Ranking::Hybrid | Ranking::Semantic => BooleanQuery::union(terms),
            };
            all_of(vec![unscored(term(fields.language, language.code())), Box::new(terms)])
        });
        Box::new(BooleanQuery::union(clauses.collect()))
    }

    /// Every query that a search runs is built here.
    fn filtered(&self, queries: impl IntoIterator<Item = Box<dyn Query>>) -> Box<dyn Query> {
        let (fields, filter) = (self.snapshot.fields, self.filter);
        let any_of = |field, ids: &Option<Vec<String>>| {
            let terms = ids.as_ref()?.iter().map(|id| Term::from_field_text(field, id));
            Some(Box::new(TermSetQuery::new(terms)) as Box<dyn Query>)
        };
        let conditions = [
            Some(term(fields.team, &filter.team)),
            any_of(fields.folder, &filter.folders),
            any_of(fields.document, &filter.documents),
        ];
        all_of(conditions.into_iter().flatten().map(unscored).chain(queries).collect())
    }

    fn hit(&self, score: f32, at: DocAddress) -> Result<Hit, IndexError> {
        let segment = self.snapshot.searcher.segment_reader(at.segment_ord);
        let mut passage_id = String::new();
        if let Some(ids) = segment.fast_fields().str(PASSAGE_ID)?
            && let Some(ordinal) = ids.term_ords(at.doc_id).next()
        {
            ids.ord_to_str(ordinal, &mut passage_id)?;
        }
        Ok(Hit { passage_id, score, similarities: self.similarities(at).collect() })
    }
}

fn term(field: Field, text: &str) -> Box<dyn Query> {
    Box::new(TermQuery::new(Term::from_field_text(field, text), IndexRecordOption::WithFreqs))
}

fn unscored(query: Box<dyn Query>) -> Box<dyn Query> {
    Box::new(ConstScoreQuery::new(query, 0.0))
}

fn all_of(queries: Vec<Box<dyn Query>>) -> Box<dyn Query> {
    Box::new(BooleanQuery::intersection(queries))
}

//! A UniProtKB entry. Apart from its type and accession, any key may be missing.

use serde::Deserialize;

use crate::{Identifier, lookups::distinct, record::Record};

const MAX_SEQUENCE_RESIDUES: usize = 5000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    Brief,
    Annotated,
    WithSequence,
}

/// How an entry bears a name, from the best.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    OwnName,
    Synonym,
    Partial,
}

/// In order of preference.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub(super) enum Status {
    #[serde(rename = "UniProtKB reviewed (Swiss-Prot)")]
    Reviewed,
    #[serde(rename = "UniProtKB unreviewed (TrEMBL)")]
    Unreviewed,
    Inactive,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Entry {
    #[serde(rename = "entryType")]
    pub status: Status,
    #[serde(rename = "primaryAccession")]
    pub accession: String,
    #[serde(rename = "uniProtkbId")]
    entry_name: Option<String>,
    #[serde(default)]
    organism: Organism,
    #[serde(default)]
    protein_description: Description,
    #[serde(default)]
    genes: Vec<Gene>,
    #[serde(default)]
    sequence: Sequence,
    #[serde(default)]
    comments: Vec<Comment>,
    #[serde(default, rename = "uniProtKBCrossReferences")]
    cross_references: Vec<CrossReference>,
    #[serde(default)]
    inactive_reason: InactiveReason,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Text {
    value: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Organism {
    scientific_name: Option<String>,
    taxon_id: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Description {
    recommended_name: Option<Name>,
    submission_names: Vec<Name>,
    alternative_names: Vec<Name>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Name {
    full_name: Text,
    short_names: Vec<Text>,
    ec_numbers: Vec<Text>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Gene {
    gene_name: Option<Text>,
    synonyms: Vec<Text>,
    orf_names: Vec<Text>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Sequence {
    length: Option<u64>,
    mol_weight: Option<u64>,
    value: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Comment {
    comment_type: String,
    /// The isoform or chain that the comment is limited to.
    molecule: Option<String>,
    texts: Vec<Text>,
    subcellular_locations: Vec<Location>,
    disease: Option<Disease>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Location {
    location: Text,
}

#[derive(Deserialize)]
struct Disease {
    #[serde(rename = "diseaseId")]
    name: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CrossReference {
    database: String,
    properties: Vec<Property>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Property {
    key: String,
    value: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct InactiveReason {
    inactive_reason_type: String,
    merge_demerge_to: Vec<String>,
    deleted_reason: Option<String>,
}

impl Entry {
    pub fn likeness(&self, name: &str) -> Likeness {
        let is_it = |own: &str| own.eq_ignore_ascii_case(name);
        let names = self.names().chain(&self.protein_description.alternative_names);
        let names = names.flat_map(|name| name.short_names.iter().chain([&name.full_name]));
        let mut others = names.chain(self.genes.iter().flat_map(|gene| &gene.synonyms));
        if self.gene_names().chain(self.protein_name()).any(is_it) {
            Likeness::OwnName
        } else if others.any(|other| is_it(&other.value)) {
            Likeness::Synonym
        } else {
            Likeness::Partial
        }
    }

    pub fn merged_into(&self) -> Option<String> {
        let is_merged = self.inactive_reason.inactive_reason_type == "MERGED";
        self.successors().first().filter(|_| is_merged).cloned()
    }

    pub fn successors(&self) -> &[String] {
        &self.inactive_reason.merge_demerge_to
    }

    pub fn deletion_reason(&self) -> Option<&str> {
        self.inactive_reason.deleted_reason.as_deref()
    }

    pub fn record(&self, detail: Detail) -> Record {
        let record = Record::default()
            .with("accession", &self.accession)
            .with("entry_name", &self.entry_name)
            .with("reviewed", self.status == Status::Reviewed)
            .with("protein_name", self.protein_name())
            .with("genes", distinct(self.gene_names()))
            .with("organism", &self.organism.scientific_name)
            .with("taxon_id", self.organism.taxon_id)
            .with("length", self.sequence.length)
            .with("mass_da", self.sequence.mol_weight)
            .with("url", format!("https://www.uniprot.org/uniprotkb/{}/entry", self.accession));
        if detail == Detail::Brief {
            return record.with("function", self.function());
        }
        let other_names = &self.protein_description.alternative_names;
        let ec_numbers = self.names().chain(other_names).flat_map(|name| &name.ec_numbers);
        let locations = self.comments.iter().flat_map(|comment| &comment.subcellular_locations);
        let diseases =
            self.comments.iter().filter_map(|comment| comment.disease.as_ref()?.name.as_ref());
        let sequence = self.sequence.value.as_deref().filter(|_| detail == Detail::WithSequence);
        record
            .with("other_names", values(other_names.iter().map(|name| &name.full_name)))
            .with("gene_synonyms", values(self.genes.iter().flat_map(|gene| &gene.synonyms)))
            .with("ec_numbers", values(ec_numbers))
            .with("ensembl_genes", self.ensembl_genes())
            .with_prose("function", &self.function(), 3000)
            .with("locations", values(locations.map(|place| &place.location)))
            .with("diseases", distinct(diseases))
            .with_uncut("sequence", sequence, MAX_SEQUENCE_RESIDUES)
    }

    fn names(&self) -> impl Iterator<Item = &Name> {
        let description = &self.protein_description;
        description.recommended_name.iter().chain(&description.submission_names)
    }

    fn protein_name(&self) -> Option<&str> {
        self.names().next().map(|name| name.full_name.value.as_str())
    }

    fn gene_names(&self) -> impl Iterator<Item = &str> {
        let names =
            self.genes.iter().filter_map(|gene| gene.gene_name.as_ref().or(gene.orf_names.first()));
        names.map(|name| name.value.as_str())
    }

    fn function(&self) -> String {
        let comments = self.comments.iter().filter(|comment| comment.comment_type == "FUNCTION");
        let paragraphs = comments.map(|comment| {
            let scope = comment.molecule.as_ref().map(|molecule| format!("[{molecule}] "));
            scope.unwrap_or_default() + &values(&comment.texts).join(". ")
        });
        paragraphs.collect::<Vec<_>>().join(". ")
    }

    fn ensembl_genes(&self) -> Vec<String> {
        let references = self.cross_references.iter().filter(|it| it.database == "Ensembl");
        let genes = references.flat_map(|it| &it.properties).filter(|it| it.key == "GeneId");
        distinct(genes.filter_map(|gene| Some(Identifier::parse(&gene.value)?.value)))
    }
}

fn values<'a>(texts: impl IntoIterator<Item = &'a Text>) -> Vec<&'a str> {
    distinct(texts.into_iter().map(|text| text.value.as_str()))
}

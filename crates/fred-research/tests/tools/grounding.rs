//! Identifiers in an answer, and whether a lookup returned them.

use fred_research::{Evidence, Grounding, Identifier};
use futures_util::future::join_all;
use serde_json::json;

use crate::{
    fixtures::{LOOKUPS, found},
    server::Server,
};

fn shown<'a>(identifiers: impl IntoIterator<Item = &'a Identifier>) -> String {
    identifiers.into_iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}

#[test]
fn identifiers_are_found_as_they_are_written() {
    let cases = [
        ("p53 (UniProt: **P04637**), _P04637-2_ and A0A024R161.", "P04637 A0A024R161"),
        ("https://www.uniprot.org/uniprotkb/B3GAT1/entry, sp|P69905|HBA_HUMAN", "B3GAT1 P69905"),
        (
            "ENSG00000141510.18, ENSMUSG00000059552, ENST00000269305",
            "ENSG00000141510 ENSMUSG00000059552 ENST00000269305",
        ),
        ("R-HSA-109581.3 and R\u{2011}MMU\u{2011}73894", "R-HSA-109581 R-MMU-73894"),
        ("PMIDs 1, 2 and 3", "PMID:1 PMID:2 PMID:3"),
        ("(PMID:\u{202f}7000001; 7000002, and 7000003)", "PMID:7000001 PMID:7000002 PMID:7000003"),
        (
            "**PMID:** 11, PMID12, pmid=13, PubMed ID 14, \"pmid\": \"15\"",
            "PMID:11 PMID:12 PMID:13 PMID:14 PMID:15",
        ),
        ("binds it (PubMed:7000001, PubMed:7000002)", "PMID:7000001 PMID:7000002"),
        (
            "PMIDs 7000001 (Li et al., 2020) and [7000002](https://x.org)",
            "PMID:7000001 PMID:7000002",
        ),
        ("PMIDs:\n- 7000001\n- 7000002\n\n12 others", "PMID:7000001 PMID:7000002"),
        ("PMID 7000001, 2012; PMID 7000002, 322 patients", "PMID:7000001 PMID:7000002"),
        (
            "[Li](https://pubmed.ncbi.nlm.nih.gov/7000001/), ncbi.nlm.nih.gov/pubmed/7000002",
            "PMID:7000001 PMID:7000002",
        ),
        ("Its PubChem CID is 2244, 180.16 g/mol; CID 702, 46 Da", "CID:2244 CID:702"),
        ("The PubChem CID for aspirin is **2244**.", "CID:2244"),
        ("The CID of 5-fluorouracil is 3385; a CID of 702 and its mass is 46", "CID:3385 CID:702"),
        ("The PMID of the trial: 7000001", "PMID:7000001"),
        ("PMIDs:\n- 7000001: a trial, 2012\n- **7000002** (Li) too", "PMID:7000001 PMID:7000002"),
        ("CIDs 31 and 32 differ:\n- 2 rings", "CID:31 CID:32"),
        (
            "PMID：7000001、7000002和7000003，CID为31",
            "PMID:7000001 PMID:7000002 PMID:7000003 CID:31",
        ),
        ("PMID — 7000001 et 7000002, P04\u{200b}637", "PMID:7000001 PMID:7000002 P04637"),
        (
            "PMIDs 7000001 (Improved survival with MEK inhibition in BRAF-mutated melanoma, 2012), 7000002",
            "PMID:7000001 PMID:7000002",
        ),
        ("CIDs 5281917, 811 and 2244 differ", "CID:5281917 CID:811 CID:2244"),
        ("PubChem Compound ID (CID): 0962", "CID:962"),
        ("pubchem.ncbi.nlm.nih.gov/compound/2244#section=Names", "CID:2244"),
        ("| Property | Value |\n|---|---|\n| CID | 2244 |\n| Donors | 1 |", "CID:2244"),
        (
            "| Year | **PMID** | PubChem CID |\n|--|--|--|\n| 2012 | 7000001, 7000002 | [31](x) |\n\n| n |\n| 5 |",
            "PMID:7000001 PMID:7000002 CID:31",
        ),
    ];
    for (text, expected) in cases {
        assert_eq!(shown(&Identifier::find_all(text)), expected, "{text}");
    }
}

#[test]
fn lookalikes_are_left_alone() {
    let texts = [
        "P2RY12, B3GAT1, B3GNT2, H2BC12, H2AC11, R3HDM1, P53BP1, C9ORF72, SOD1, BRCA1 and V600E",
        "C9H8O4, C3H7N1, H4P2O7, CC(=O)C1CCC1, E. coli O157H7",
        "H2C2O4, K2S2O8, H2AK15, H3K122, B6C3F1 mice and P388D1 cells",
        "The CID for it is unknown, and its mass is 180",
        "folic acid 400, CIDP 12, lucid 3, CID 2019;68(1):12",
        "PubMed: 15 hits, PubMed (2020), PubMed 41250 results, the PMIDs are 3 papers",
        "PMIDs:\n1. Li et al.",
        "https://pubchem.ncbi.nlm.nih.gov/compound/5-Fluorouracil",
        "NCT01245062, 10.1056/NEJMoa1203421, PMC1234567, XP04637, P046371",
    ];
    for text in texts {
        assert_eq!(shown(&Identifier::find_all(text)), "", "{text}");
    }
}

#[tokio::test]
async fn only_results_count_as_returned() {
    let server = Server::start(|asked, _| found(asked)).await;
    let mut bodies = join_all(LOOKUPS.map(|tool| server.ask(tool, "P99999 or PMID 7999999"))).await;
    bodies.push(server.ask("reactome_lookup", "P99999").await);
    assert!(bodies.iter().all(|called| called.ending() == "OK"));
    let mut evidence: Evidence = bodies.iter().map(|called| &called.text).collect();
    evidence.add(&json!({"outcome": "OK", "path": "a", "content": "P99998"}).to_string());
    evidence.add(&json!({"outcome": "EMPTY", "results": ["P99997"]}).to_string());
    evidence.add("P99996");

    let mut returned: Vec<_> = evidence.identifiers().iter().collect();
    returned.sort();
    assert_eq!(
        shown(returned),
        "Q00001 PMID:7000001 PMID:7000002 CID:31 ENSG00000000001 R-HSA-1 R-HSA-2"
    );
}

#[test]
fn an_answer_is_graded_by_what_it_cites() {
    let results = json!([
        {"accession": "Q00001"},
        {"id": "CHEMBL25"},
        {"id": "MONDO_1"},
        {"url": "https://example.org/a/"},
    ]);
    let records = Evidence::from_iter([json!({"outcome": "OK", "results": results}).to_string()]);
    let failures = Evidence::from_iter([r#"{"outcome":"ERROR","message":"Q00001"}"#]);
    let cases = [
        (&records, "It is Q00001.", Grounding::Grounded, "", false),
        (&records, "See MONDO:1.", Grounding::Grounded, "", false),
        (&records, "See [this](https://example.org/a).", Grounding::Grounded, "", false),
        (&records, "See https://example.org/a/.", Grounding::Grounded, "", false),
        (&records, "See https://example.org/a/invented.", Grounding::Partial, "", true),
        (&records, "See https://example.org/a-b.", Grounding::Partial, "", true),
        (&records, "It is Q00001 (PMID 31).", Grounding::Partial, "PMID:31", true),
        (&records, "It is CHEMBL255.", Grounding::Partial, "", true),
        (&failures, "It is Q00001.", Grounding::None, "Q00001", true),
        (&failures, "Every lookup failed.", Grounding::None, "", false),
    ];
    for (evidence, answer, grounding, unverified, needs_repair) in cases {
        let assessment = evidence.assess(answer);
        let actual = (
            assessment.grounding,
            shown(&assessment.unverified_identifiers),
            assessment.needs_repair(),
        );
        assert_eq!(actual, (grounding, unverified.into(), needs_repair), "{answer}");
    }
}

use std::fs;

use tempfile::TempDir;

use crate::*;

const EAST: [f32; 2] = [1.0, 0.0];
const NORTH: [f32; 2] = [0.0, 1.0];

fn space() -> VectorSpace {
    VectorSpace { model: "compass".into(), dimensions: 2 }
}

/// Each entry is a document of one passage: team, id, language, text, vectors.
fn index_of(entries: &[(&str, &str, &str, &str, &[f32])]) -> (IndexWriter, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let mut writer = IndexWriter::create(folder.path(), &space()).unwrap();
    for &(team, id, code, text, vectors) in entries {
        let document = Document { id: id.into(), team: team.into(), folder: None };
        let passage = Passage {
            id: id.into(),
            text: text.into(),
            language: Language::from_code(code),
            vectors: vectors.into(),
            fuse_vectors: code == "en",
        };
        writer.add(&document, &passage).unwrap();
    }
    writer.commit("first").unwrap();
    (writer, folder)
}

fn found(
    writer: &IndexWriter,
    ranking: Ranking,
    question: &str,
    vector: Option<&[f32]>,
) -> Vec<String> {
    let filter = Filter { team: "a".into(), folders: None, documents: None };
    let results = writer.index().search(question, vector, &filter, ranking, 10).unwrap();
    results.hits.into_iter().map(|hit| hit.passage_id).collect()
}

#[test]
fn another_teams_passages_neither_show_nor_crowd_out() {
    let ids: Vec<_> = (0..300).map(|n| format!("theirs {n}")).collect();
    let mut entries: Vec<_> =
        ids.iter().map(|id| ("b", &**id, "en", "budget budget", &EAST[..])).collect();
    entries.push(("a", "ours", "en", "a long note that names the budget once", &NORTH));
    let (writer, _folder) = index_of(&entries);
    for ranking in [Ranking::Hybrid, Ranking::Semantic, Ranking::Strict] {
        assert_eq!(found(&writer, ranking, "budget", Some(&EAST)), ["ours"]);
    }
}

#[test]
fn each_ranking_does_what_its_name_says() {
    let (writer, _folder) = index_of(&[
        ("a", "both words", "en", "travel refunds", &NORTH),
        ("a", "one word", "en", "travel agents", &[0.6, 0.8]),
        ("a", "same meaning", "en", "trip expenses", &[0.0, 1.0, 1.0, 0.0]),
    ]);
    let question = "How is travel refunded?";
    assert_eq!(found(&writer, Ranking::Strict, question, Some(&EAST)), ["both words"]);
    assert_eq!(found(&writer, Ranking::Hybrid, question, None), ["both words", "one word"]);
    assert_eq!(found(&writer, Ranking::Hybrid, question, Some(&EAST)).len(), 3);
    assert_eq!(
        found(&writer, Ranking::Semantic, question, Some(&EAST)),
        ["same meaning", "one word", "both words"]
    );
    assert!(found(&writer, Ranking::Strict, "?!", Some(&EAST)).is_empty());
}

#[test]
fn a_language_that_the_embedder_lacks_wins_on_keywords() {
    let (writer, _folder) = index_of(&[
        ("a", "english", "en", "unrelated", &EAST),
        ("a", "french", "fr", "Les congés sont validés", &NORTH),
        ("a", "noise", "fr", "La cantine est fermée", &EAST),
    ]);
    assert_eq!(
        found(&writer, Ranking::Hybrid, "le conge valide", Some(&EAST)),
        ["french", "english"]
    );
}

#[test]
fn an_exact_reference_beats_a_closer_vector() {
    let (writer, _folder) = index_of(&[
        ("a", "neighbour", "en", "Requirement EXG-043 replaces test 042", &EAST),
        ("a", "exact", "en", "EXG-042 covers backups", &[0.6, 0.8]),
    ]);
    assert_eq!(found(&writer, Ranking::Hybrid, "requirement exg-042", Some(&EAST))[0], "exact");
}

#[test]
fn an_index_reopens_only_for_its_own_model() {
    let (mut writer, folder) = index_of(&[("a", "kept", "en", "word", &EAST)]);
    let document = Document { id: "uncommitted".into(), team: "a".into(), folder: None };
    let passage = Passage {
        id: "uncommitted".into(),
        text: "word".into(),
        language: Language::ENGLISH,
        vectors: EAST.into(),
        fuse_vectors: true,
    };
    writer.add(&document, &passage).unwrap();
    drop(writer);

    let other = VectorSpace { model: "other".into(), ..space() };
    assert!(IndexWriter::open(folder.path(), &other).is_none());
    let writer = IndexWriter::open(folder.path(), &space()).unwrap();
    assert_eq!(writer.position(), "first");
    assert_eq!(found(&writer, Ranking::Hybrid, "word", Some(&EAST)), ["kept"]);
}

#[test]
fn purging_leaves_neither_terms_nor_vectors() {
    let mut entries = vec![("a", "gone", "en", "zebra", &EAST[..])];
    entries.extend([("a", "kept", "en", "horse", &NORTH[..]); 9]);
    let (mut writer, folder) = index_of(&entries);
    writer.remove("gone").unwrap();
    writer.commit("second").unwrap();
    writer.purge().unwrap();

    let searcher = tantivy::Index::open_in_dir(folder.path()).unwrap().reader().unwrap().searcher();
    let terms = searcher.schema().get_field("terms").unwrap();
    let holders = |text| searcher.doc_freq(&tantivy::Term::from_field_text(terms, text)).unwrap();
    assert_eq!((holders("zebra"), holders("hors")), (0, 9));
    assert_eq!(fs::read(folder.path().join("vectors.i8")).unwrap()[..6], [0; 6]);
    let term_files = fs::read_dir(folder.path()).unwrap().filter(|file| {
        file.as_ref().unwrap().path().extension().is_some_and(|suffix| suffix == "term")
    });
    assert_eq!(term_files.count(), 1);
    drop(writer);
    assert_eq!(IndexWriter::open(folder.path(), &space()).unwrap().position(), "second");
}

#[test]
fn languages_are_told_apart() {
    let code = |text| Language::detect(text).map(Language::code);
    assert_eq!(
        code("Les salariés doivent déclarer leurs congés avant la fin du mois."),
        Some("fr")
    );
    assert_eq!(
        code("Die Mitarbeiter müssen ihren Urlaub vor dem Monatsende anmelden."),
        Some("de")
    );
    assert_eq!(
        code("Employees must declare their holidays before the end of the month."),
        Some("en")
    );
    assert_eq!(code("従業員は月末までに休暇を申請してください。"), Some("und"));
    for too_short in
        ["42", "A parking permit costs 19 euros a month.", "1. List item a\n2. List item b"]
    {
        assert_eq!(code(too_short), None, "{too_short}");
    }
}

#[test]
fn a_chance_word_in_another_language_does_not_beat_the_right_meaning() {
    let (writer, _folder) = index_of(&[
        ("a", "leave", "en", "Staff get five weeks of vacation", &EAST),
        ("a", "canteen", "fr", "La cantine a un long comptoir", &NORTH),
    ]);
    assert_eq!(found(&writer, Ranking::Hybrid, "What is a holiday?", Some(&EAST)), ["leave"]);
    assert_eq!(found(&writer, Ranking::Hybrid, "How long is a holiday?", Some(&EAST))[0], "leave");
}

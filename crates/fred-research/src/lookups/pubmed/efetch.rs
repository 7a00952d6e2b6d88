//! Full records, of journal articles and of books.

use fred_sdk::ToolError;
use roxmltree::Node;

use super::{
    article::{Article, Notice, NoticeKind},
    utility,
    xml::{self, all, first_text, text, texts},
};
use crate::{lookups::comma_separated, upstream::Call};

pub(super) async fn articles(call: &Call, pmids: &[u64]) -> Result<Vec<Article>, ToolError> {
    let request = utility("efetch.fcgi", "xml")
        .query("rettype", "abstract")
        .query("id", comma_separated(pmids))
        .accept("text/xml, */*");
    let reply = call.send(request).await?;
    let document = xml::document(&reply, "PubmedArticleSet")?;
    let set = document.root_element();
    let papers = all(set, "PubmedArticle").into_iter().filter_map(paper);
    Ok(papers
        .chain(all(set, "PubmedBookArticle/BookDocument").into_iter().filter_map(book))
        .collect())
}

fn paper(record: Node) -> Option<Article> {
    let citation = all(record, "MedlineCitation").pop()?;
    let article = all(citation, "Article").pop()?;
    let links = all(citation, "CommentsCorrectionsList/CommentsCorrections");
    Some(Article {
        pmid: first_text(citation, &["PMID"]).parse().ok()?,
        title: first_text(article, &["ArticleTitle", "VernacularTitle"]),
        authors: authors(article),
        journal: first_text(article, &["Journal/ISOAbbreviation", "Journal/Title"]),
        published: date(article, "Journal/JournalIssue/PubDate"),
        doi: doi(record, "PubmedData/ArticleIdList/ArticleId", "IdType")
            .or_else(|| doi(article, "ELocationID", "EIdType")),
        publication_types: texts(article, "PublicationTypeList/PublicationType"),
        abstract_text: abstract_text(article),
        notices: links.into_iter().filter_map(notice).collect(),
    })
}

fn book(document: Node) -> Option<Article> {
    Some(Article {
        pmid: first_text(document, &["PMID"]).parse().ok()?,
        title: first_text(document, &["ArticleTitle", "Book/BookTitle"]),
        authors: authors(document),
        journal: first_text(document, &["Book/BookTitle"]),
        published: date(document, "Book/PubDate"),
        doi: doi(document, "ArticleIdList/ArticleId", "IdType"),
        publication_types: texts(document, "PublicationType"),
        abstract_text: abstract_text(document),
        notices: Vec::new(),
    })
}

fn authors(work: Node) -> Vec<String> {
    let name = |author| joined(author, &["LastName", "Initials", "CollectiveName"]);
    all(work, "AuthorList/Author").into_iter().map(name).collect()
}

fn date(work: Node, path: &str) -> String {
    let parts = ["Year", "Season", "Month", "Day", "MedlineDate"];
    all(work, path).pop().map(|date| joined(date, &parts)).unwrap_or_default()
}

fn joined(element: Node, parts: &[&str]) -> String {
    parts.iter().flat_map(|part| texts(element, part)).collect::<Vec<_>>().join(" ")
}

fn doi(from: Node, path: &str, type_attribute: &str) -> Option<String> {
    all(from, path).into_iter().find(|id| id.attribute(type_attribute) == Some("doi")).map(text)
}

fn abstract_text(work: Node) -> String {
    let sections = all(work, "Abstract/AbstractText").into_iter().map(|section| {
        match section.attribute("Label") {
            Some(label) => format!("{label}: {}", text(section)),
            None => text(section),
        }
    });
    sections.collect::<Vec<_>>().join(" ")
}

fn notice(link: Node) -> Option<Notice> {
    let kind = match link.attribute("RefType")? {
        "RetractionIn" => NoticeKind::RetractedIn,
        "RetractionOf" => NoticeKind::RetractionOf,
        "ExpressionOfConcernIn" => NoticeKind::ConcernIn,
        "ErratumIn" => NoticeKind::ErratumIn,
        _ => return None,
    };
    let pmid = texts(link, "PMID").pop().map(|pmid| format!(" PMID {pmid}"));
    Some(Notice { kind, citation: first_text(link, &["RefSource"]) + &pmid.unwrap_or_default() })
}

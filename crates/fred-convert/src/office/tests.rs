use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::{ConvertError, Format, convert};

const RELATIONSHIPS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

fn package(parts: &[(impl AsRef<str>, String)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        zip.start_file(name.as_ref(), SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn xml(root: &str, content: &str) -> String {
    let base = "http://schemas.openxmlformats.org";
    format!(
        "<{root} xmlns='{base}/package/2006/relationships' xmlns:r='{RELATIONSHIPS}' \
         xmlns:w='{base}/wordprocessingml/2006/main' xmlns:a='{base}/drawingml/2006/main' \
         xmlns:p='{base}/presentationml/2006/main'>{content}</{root}>"
    )
}

fn link(kind: &str, target: &str) -> String {
    format!("<Relationship Id='{target}' Type='{RELATIONSHIPS}/{kind}' Target='{target}'/>")
}

fn paragraph(text: &str) -> String {
    format!("<w:p><w:r><w:t>{text}</w:t></w:r></w:p>")
}

fn docx(body: &str) -> Vec<u8> {
    let note = format!("<w:footnote w:id='2'>{}</w:footnote>", paragraph("Roughly."));
    package(&[
        ("word/document.xml", xml("w:document", &format!("<w:body>{body}</w:body>"))),
        ("word/footnotes.xml", xml("w:footnotes", &note)),
    ])
}

fn slide(root: &str, text: &str) -> String {
    let shape =
        format!("<p:sp><p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>");
    xml(root, &format!("<p:cSld><p:spTree>{shape}</p:spTree></p:cSld>"))
}

/// The slides' files are numbered backward, as after reordering. The last slide has notes.
fn pptx(slides: &[String]) -> Vec<u8> {
    let mut parts = vec![("ppt/notes.xml".to_owned(), slide("p:notes", "Smile."))];
    let (mut ids, mut links) = (String::new(), String::new());
    for (number, content) in (1..=slides.len()).rev().zip(slides) {
        let path = format!("slides/slide{number}.xml");
        ids += &format!("<p:sldId r:id='{path}'/>");
        links += &link("slide", &path);
        let notes = if number == 1 { link("notesSlide", "../notes.xml") } else { String::new() };
        parts.push((
            format!("ppt/slides/_rels/slide{number}.xml.rels"),
            xml("Relationships", &notes),
        ));
        parts.push((format!("ppt/{path}"), content.clone()));
    }
    let presentation = xml("p:presentation", &format!("<p:sldIdLst>{ids}</p:sldIdLst>"));
    parts.push(("ppt/presentation.xml".to_owned(), presentation));
    parts.push(("ppt/_rels/presentation.xml.rels".to_owned(), xml("Relationships", &links)));
    package(&parts)
}

#[test]
fn a_document_keeps_its_headings_and_footnotes() {
    let body = "<w:p><w:pPr><w:outlineLvl w:val='0'/></w:pPr><w:r><w:t>Budget</w:t></w:r></w:p>\
                <w:p><w:r><w:t>Ten euros</w:t><w:footnoteReference w:id='2'/></w:r></w:p>";
    let converted = convert(Format::Docx, &docx(body)).unwrap();
    assert_eq!(converted.markdown, "# Budget\n\nTen euros[^fn2]\n\n[^fn2]: Roughly.\n");
    assert_eq!(converted.title.unwrap(), "Budget");
}

#[test]
fn merged_cells_appear_once() {
    let cell =
        |merge: &str, text| format!("<w:tc><w:tcPr>{merge}</w:tcPr>{}</w:tc>", paragraph(text));
    let top =
        cell("<w:vMerge w:val='restart'/>", "Tall") + &cell("<w:gridSpan w:val='2'/>", "Wide");
    let bottom = cell("<w:vMerge/>", "") + &cell("", "a") + &cell("", "b");
    let table = format!("<w:tbl><w:tr>{top}</w:tr><w:tr>{bottom}</w:tr></w:tbl>");
    let markdown = convert(Format::Docx, &docx(&table)).unwrap().markdown;
    assert!(
        markdown.starts_with("| Tall | Wide |  |\n| --- | --- | --- |\n|  | a | b |\n"),
        "{markdown}"
    );
}

#[test]
fn slides_are_numbered_as_shown_and_keep_their_notes() {
    let slides = ["Hello", "", "Goodbye"].map(|text| slide("p:sld", text));
    let converted = convert(Format::Pptx, &pptx(&slides)).unwrap();
    assert_eq!(
        converted.markdown,
        "<!-- slide 1 -->\n\nHello\n\n<!-- slide 2 -->\n\n<!-- slide 3 -->\n\nGoodbye\n\n> Smile.\n"
    );
    assert_eq!((converted.page_count, converted.warnings), (Some(3), vec![]));
}

#[test]
fn a_damaged_slide_is_reported_and_the_others_keep_their_numbers() {
    let slides = [xml("p:sld", ""), slide("p:sld", "Second")];
    let converted = convert(Format::Pptx, &pptx(&slides)).unwrap();
    assert!(converted.markdown.starts_with("<!-- slide 2 -->\n\nSecond"));
    assert!(matches!(&converted.warnings[..], [warning] if warning.contains("slide2.xml")));
}

#[test]
fn a_file_cut_short_is_damaged() {
    for format in [Format::Docx, Format::Pptx] {
        assert_eq!(convert(format, &docx("")[..200]), Err(ConvertError::Damaged(format)));
    }
}

#[test]
fn an_encrypted_file_needs_a_password() {
    let mut container = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    container.create_stream("EncryptedPackage").unwrap();
    let bytes = container.into_inner().into_inner();
    for format in [Format::Docx, Format::Pptx] {
        assert_eq!(convert(format, &bytes), Err(ConvertError::NeedsPassword));
    }
}

#[test]
fn an_exponent_stays_an_exponent() {
    let runs = "<w:r><w:t>10</w:t></w:r>\
                <w:r><w:rPr><w:vertAlign w:val='superscript'/><w:lang w:val='en'/></w:rPr><w:t>-6</w:t></w:r>\
                <w:r><w:t>/25</w:t></w:r>";
    let document = convert(Format::Docx, &docx(&format!("<w:p>{runs}</w:p>"))).unwrap();
    assert_eq!(document.markdown.lines().next(), Some("10⁻⁶/25"));

    let run = |properties, text| format!("</a:t></a:r><a:r>{properties}<a:t>{text}");
    let raised =
        "<a:rPr baseline='30000'><a:solidFill><a:srgbClr val='000000'/></a:solidFill></a:rPr>";
    let text = [
        "10".into(),
        run(raised, "6"),
        run("<a:rPr baseline='0'/>", "/25"),
        run("<a:rPr baseline='30000'/>", "2"),
    ];
    let deck = convert(Format::Pptx, &pptx(&[slide("p:sld", &text.concat())])).unwrap();
    assert!(deck.markdown.contains("10⁶/25²"), "{}", deck.markdown);
}

//! The names in a download, and gradebooks.

use crate::class::{Gradebook, Sheet, read_metadata, read_name, safe_path};
use std::path::Component;

/// No name makes a path that leaves its folder.
pub fn download(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let mut parts: Vec<String> = text.split('/').map(String::from).collect();
    if let Some(label) = read_name(&parts[0]) {
        assert!(parts[0].ends_with(&label.original));
        assert!(label.person.id.is_some_and(|id| !id.is_empty() && parts[0].contains(&id)));
        parts[0] = label.original;
    }
    if let Some(path) = safe_path(&parts) {
        assert!(path.components().all(|part| matches!(part, Component::Normal(_))));
    }
    assert!(read_metadata(&text).len() <= text.len());
}

/// Filling a gradebook changes no cell outside its column.
pub fn gradebook(input: &[u8]) {
    let Ok(book) = Gradebook::parse(input, Some("Bot"), Some(10.0)) else { return };
    let people: Vec<_> = book.students().iter().map(|&row| book.person(row)).collect();
    book.rows_of(&people.iter().take(20).collect::<Vec<_>>());
    let filled = book.filled(book.students().iter().map(|&row| (row, 0.5)));
    let is_kept = |separator| {
        let [before, after] = [input, &filled].map(|bytes| Sheet::read(bytes, separator));
        let changes = |row: usize| {
            let columns = 0..after.rows[row].len().max(before.rows[row].len());
            // Replacing a cell that is not UTF-8 changes how the others are decoded.
            let ascii = |sheet: &Sheet, column| {
                sheet.cell(row, column).replace(|c: char| !c.is_ascii_alphanumeric(), "")
            };
            columns.filter(|&column| ascii(&before, column) != ascii(&after, column)).count()
        };
        before.rows.len() == after.rows.len()
            && (0..before.rows.len())
                .all(|row| changes(row) <= usize::from(book.students().contains(&row)))
    };
    assert!([b',', b';', b'\t'].into_iter().any(is_kept));
}

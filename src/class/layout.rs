//! Shares out the files of a download among its students.

use super::archive::{Archive, Item, is_zip, look_past_folder};
use super::names::{self, Label, Person, Platform};
use super::program;
use std::collections::{BTreeMap, HashMap, HashSet};

const GRADESCOPE_METADATA: &str = "submission_metadata.yml";
const MAX_METADATA_BYTES: u64 = 64 << 20;
/// Beside loose submissions, these are the teacher's.
const TEACHERS_FILES: [&str; 5] = [".csv", ".toml", ".jsonl", ".json", ".md"];

/// One student's latest attempt, with paths relative to their own folder.
pub struct Share {
    pub person: Person,
    pub is_late: Option<bool>,
    pub items: Vec<Item>,
}

#[derive(Default)]
pub struct Layout {
    pub shares: Vec<Share>,
    /// The files and folders that belong to nobody.
    pub left_out: Vec<String>,
    pub is_single: bool,
}

impl Layout {
    pub fn single(name: &str, mut items: Vec<Item>) -> Layout {
        while look_past_folder(&mut items) {}
        let person = Person { name: name.into(), ..Person::default() };
        let shares = vec![Share { person, is_late: None, items }];
        Layout { shares, left_out: Vec::new(), is_single: true }
    }

    /// `name` is the download's own.
    pub fn of(
        archive: &mut Archive,
        mut items: Vec<Item>,
        name: &str,
        entry: Option<&str>,
    ) -> Layout {
        let mut name = name.to_string();
        loop {
            if items.iter().any(|item| item.parts == [GRADESCOPE_METADATA]) {
                return of_gradescope(archive, items);
            }
            if items.iter().any(|item| label_of(item).is_some()) {
                return of_platform(archive, items);
            }
            if is_one_submission(&items, entry) {
                return Layout::single(&name, items);
            }
            let folder = items.first().map(|item| item.parts[0].clone()).unwrap_or_default();
            if !look_past_folder(&mut items) {
                return of_folders(items);
            }
            name = folder;
        }
    }
}

/// Only Moodle names folders.
fn label_of(item: &Item) -> Option<Label> {
    let is_moodle = |label: &Label| label.person.platform == Some(Platform::Moodle);
    names::read(&item.parts[0]).filter(|label| !item.is_in_folder() || is_moodle(label))
}

/// A bot's own file lies at the top, and none in the folders below.
fn is_one_submission(items: &[Item], entry: Option<&str>) -> bool {
    let is_entry = |item: &&Item| {
        item.is_file() && item.parts.last().is_some_and(|name| program::is_usual_entry(name, entry))
    };
    let mut entries = items.iter().filter(is_entry).peekable();
    entries.peek().is_some() && entries.all(|item| item.parts.len() == 1)
}

/// The item under the name that its student gave it, unless it is their folder itself.
fn renamed(mut item: Item, original: &str) -> Option<Item> {
    item.parts.splice(..1, Some(original.to_string()).filter(|it| !it.is_empty()));
    (!item.parts.is_empty()).then_some(item)
}

fn of_platform(archive: &mut Archive, items: Vec<Item>) -> Layout {
    let (mut layout, mut labelled, mut receipts) = (Layout::default(), Vec::new(), HashMap::new());
    for item in items {
        match label_of(&item) {
            Some(label) => labelled.push((label, item)),
            None => layout.left_out.push(item.parts[0].clone()),
        }
    }
    let prefix = |label: &Label, item: &Item| {
        item.parts[0].split(&label.attempt).next().unwrap_or_default().to_string()
    };
    for (label, item) in labelled.iter().filter(|(label, _)| label.is_receipt) {
        receipts.extend(
            names::in_receipt(&archive.text(item, 1000)).map(|it| (prefix(label, item), it)),
        );
    }
    let mut by_person: BTreeMap<Person, Vec<(Label, Item)>> = BTreeMap::new();
    for (label, item) in labelled {
        let named = receipts.get(&prefix(&label, &item)).unwrap_or(&label.person);
        by_person.entry(named.clone()).or_default().push((label, item));
    }
    layout.shares = by_person.into_iter().map(|(person, files)| latest(person, files)).collect();
    layout
}

fn latest(person: Person, mut files: Vec<(Label, Item)>) -> Share {
    let attempt = files.iter().map(|(label, _)| label.attempt.clone()).max().unwrap_or_default();
    files.retain(|(label, _)| label.attempt == attempt && !label.is_receipt);
    files.sort_by_key(|(label, _)| std::cmp::Reverse(label.upload));
    let is_late = files.first().and_then(|(label, _)| label.is_late);
    let mut taken = HashSet::new();
    let restore = |(label, item): (Label, Item)| {
        if person.platform != Some(Platform::Canvas) {
            return renamed(item, &label.original);
        }
        let names = [names::before_resubmission(&label.original), label.original];
        renamed(item, &names.into_iter().find(|name| taken.insert(name.clone()))?)
    };
    let items = files.into_iter().filter_map(restore).collect();
    Share { person, is_late, items }
}

fn of_gradescope(archive: &mut Archive, items: Vec<Item>) -> Layout {
    let (metadata, items): (Vec<_>, Vec<_>) =
        items.into_iter().partition(|item| item.parts == [GRADESCOPE_METADATA]);
    let mut people = names::in_gradescope_metadata(&archive.text(&metadata[0], MAX_METADATA_BYTES));
    let mut layout = of_folders(items);
    for share in std::mem::take(&mut layout.shares) {
        for person in people.remove(&share.person.name).unwrap_or(vec![share.person]) {
            layout.shares.push(Share { person, is_late: None, items: share.items.clone() });
        }
    }
    let absent = people.into_values().flatten();
    layout.shares.extend(absent.map(|person| Share { person, is_late: None, items: Vec::new() }));
    layout
}

/// A folder, a zip or a file for each student, named after them.
fn of_folders(items: Vec<Item>) -> Layout {
    let has_folders = items.iter().any(Item::is_in_folder);
    let (mut layout, mut by_name) = (Layout::default(), BTreeMap::<String, Vec<Item>>::new());
    for item in items {
        let top = item.parts[0].clone();
        let is_teachers = TEACHERS_FILES.iter().any(|end| top.to_lowercase().ends_with(end));
        if item.is_in_folder() && top != ".." {
            by_name.entry(top).or_default().extend(renamed(item, ""));
        } else if is_zip(&top) || program::is_source(&top) || !(has_folders || is_teachers) {
            let file = top.strip_suffix(".txt").unwrap_or(&top);
            let name = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
            by_name.entry(name.into()).or_default().push(item);
        } else {
            layout.left_out.push(top);
        }
    }
    for (name, items) in by_name {
        let person = Person { name, ..Person::default() };
        layout.shares.push(Share { person, is_late: None, items });
    }
    layout
}

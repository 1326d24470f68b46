//! `help`, read from the type declarations so that the two cannot differ.
//!
//! Blank lines divide the declarations into blocks. The first is the overview.

/// What scripts can use, as a `.d.ts` file.
pub const DECLARATIONS: &str = include_str!("../hubport.d.ts");

/// The overview, or the declarations of `topic` with the types that they name.
pub fn help(topic: &str) -> String {
    let declarations = DECLARATIONS.replace('\r', "");
    let mut blocks = declarations.split("\n\n");
    let overview = blocks.next().unwrap_or_default();
    let blocks: Vec<_> = blocks.filter_map(|block| Some((name_of(block)?, block))).collect();
    let names = || blocks.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");

    let topic = topic.trim().trim_end_matches("()");
    if topic.is_empty() {
        let lines = overview.lines().map(|line| line.strip_prefix("// ").unwrap_or(""));
        return format!("{}\n\nTopics: {}", lines.collect::<Vec<_>>().join("\n"), names());
    }
    let first = topic.split('.').next().unwrap_or(topic);
    let is_named = |name: &str| [topic, first].iter().any(|it| it.eq_ignore_ascii_case(name));
    let mut shown: Vec<_> = blocks.iter().filter(|(name, _)| is_named(name)).collect();
    if shown.is_empty() {
        let topic = topic.to_lowercase();
        shown = blocks.iter().filter(|(_, block)| block.to_lowercase().contains(&topic)).collect();
    }
    if shown.is_empty() {
        return format!("There is no such topic. Topics: {}", names());
    }
    let mut next = 0;
    while let Some((_, block)) = shown.get(next) {
        let named = blocks.iter().filter(|other @ (name, _)| {
            name.starts_with(char::is_uppercase)
                && words(block).any(|word| word == *name)
                && !shown.contains(other)
        });
        let named: Vec<_> = named.collect();
        shown.extend(named);
        next += 1;
    }
    shown.iter().map(|(_, block)| block.trim_end()).collect::<Vec<_>>().join("\n\n")
}

fn name_of(block: &str) -> Option<&str> {
    const OPENINGS: [&str; 6] = [
        "declare const ",
        "declare function ",
        "declare class ",
        "declare module \"",
        "interface ",
        "type ",
    ];
    let declared = block
        .lines()
        .find_map(|line| OPENINGS.iter().find_map(|opening| line.strip_prefix(opening)))?;
    declared.split(|letter: char| !letter.is_alphanumeric() && letter != '.').next()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric())
}

//! A field's keys.

use std::sync::Arc;

use super::{Keys, Loader, only_invalid, rules};
use crate::code;
use crate::form::{Choice, DateType, Field, Formula, Kind, Rows, Subform};
use crate::options::{Columns, Options};
use crate::placeholder::{Step, Template, is_name, parse_path};
use crate::value::Value;
use crate::yaml::{Mistake, Node};

const MAX_MODEL_STEPS: usize = 32;
const MAX_MODEL_INDEX: usize = 100;

const TYPES: [&str; 18] = [
    "text",
    "textarea",
    "password",
    "number",
    "checkbox",
    "datetime",
    "radio",
    "enum",
    "query",
    "expression",
    "local",
    "local_out",
    "credential",
    "html",
    "yaml",
    "list",
    "table",
    "file",
];
const COMMON_KEYS: &str = "name type label required default evalDefault ignoreIncomplete readonly \
    disabled dependencies dependencyFn model output noOutput outputObject asCredential";
const FORMULA_KEYS: &str = "expression runLocal query dbConfig jq";
const CHOICE_KEYS: &str =
    "values multiple valueColumn previewColumn placeholderColumn columns from";
const ROW_KEYS: &str = "subform tableFields deleteMarker insertMarker updateMarker allowInsert \
    allowDelete allowEdit readonlyColumns insertColumns columns";
const DISPLAY_KEYS: &str = "hide group line width help icon placeholder keydown size sticky \
    horizontal switch pctColumns filterColumns refresh isHtml showDownloadButton showLoadButton \
    showCopyButton titleAdd titleEdit tableTitleAdd tableTitleEdit tableClass accept rows \
    convertToUtc";

impl Loader<'_> {
    pub(super) fn field(&mut self, node: &Node) -> Result<Field, Mistake> {
        let keys = Keys::of(node, "a field")?;
        let name = keys.needed_text("name")?;
        let named = |Mistake { line, cause }| Mistake { line, cause: format!("`{name}`: {cause}") };
        self.named_field(keys, name).map_err(named)
    }

    fn named_field(&mut self, keys: Keys, name: &str) -> Result<Field, Mistake> {
        if !is_name(name) || is_reserved(name) {
            let cause = "a name has letters, digits, `_` and `-`, and is not like `__this__`";
            return Err(keys.0.mistake(cause));
        }
        let type_name = keys.one_of("type", &TYPES)?;
        let type_name = type_name.ok_or_else(|| keys.0.mistake("`type` is missing"))?;
        let kind = self.kind(keys, name, type_name)?;
        let (formula_keys, own_keys) = match kind {
            Kind::Choice(_) => (FORMULA_KEYS, CHOICE_KEYS),
            Kind::Computed => (FORMULA_KEYS, "value editable placeholderColumn valueColumn"),
            Kind::List(_) => (FORMULA_KEYS, ROW_KEYS),
            Kind::Yaml(..) => (FORMULA_KEYS, "subform yamlError"),
            Kind::Date(_) => ("", "dateType"),
            Kind::File => ("", "minSize maxSize"),
            _ => ("", ""),
        };
        keys.allow(&[COMMON_KEYS, rules::KEYS, formula_keys, own_keys, DISPLAY_KEYS])?;

        let as_credential = type_name == "credential" || keys.is_on("asCredential")?;
        if as_credential {
            self.lacks(keys.0, format!("names a stored credential in the field `{name}`"));
        }
        let is_input = !matches!(kind, Kind::Computed) || keys.is_on("editable")?;
        let goes_out = keys.flag("output")?.or(keys.flag("noOutput")?.map(|no| !no));
        let goes_out = goes_out.unwrap_or(!matches!(type_name, "local" | "credential" | "html"));
        Ok(Field {
            name: name.to_owned(),
            line: keys.0.line,
            type_name,
            label: one_line(keys.text("label")?.unwrap_or(name)),
            default: self.default(keys, &kind, type_name)?,
            formula: self.formula(keys, name, type_name)?,
            editable: is_input && !keys.is_on("readonly")? && !keys.is_on("disabled")?,
            ignore_incomplete: keys.is_on("ignoreIncomplete")?,
            visibility: rules::visibility(keys)?,
            required: keys.is_on("required")?,
            rules: self.rules(keys)?,
            models: if goes_out { models(keys, name)? } else { Vec::new() },
            as_credential,
            value_column: keys.owned_text("valueColumn")?,
            kind,
        })
    }

    fn kind(&mut self, keys: Keys, name: &str, type_name: &str) -> Result<Kind, Mistake> {
        Ok(match type_name {
            "text" | "textarea" => Kind::Text,
            "password" => Kind::Password,
            "number" => Kind::Number,
            "checkbox" => Kind::Checkbox,
            "file" => Kind::File,
            "datetime" => Kind::Date(date_type(keys)?),
            "radio" | "enum" | "query" => Kind::Choice(choice(keys, type_name == "radio")?),
            "list" | "table" => Kind::List(self.rows(keys, name)?),
            "yaml" => {
                let message = keys.0.get("yamlError").map(|it| Keys(it).text("description"));
                let row = keys.0.get("subform").map(|_| self.rows(keys, name));
                Kind::Yaml(message.transpose()?.flatten().map(one_line), row.transpose()?)
            }
            _ => Kind::Computed,
        })
    }

    fn default(&mut self, keys: Keys, kind: &Kind, type_name: &str) -> Result<Formula, Mistake> {
        let Some(node) = keys.0.get("default") else { return Ok(Formula::None) };
        let value = if let Kind::Choice(_) = kind { node.value_as_written() } else { node.value() };
        let is_text = value.as_str().is_some() || matches!(kind, Kind::Text | Kind::Password);
        Ok(match node.text().filter(|_| is_text) {
            Some(source) if keys.is_on("evalDefault")? => self.code(node, source)?,
            Some(text) if matches!(type_name, "textarea" | "yaml" | "password") => {
                Formula::Text(Template::parse(text))
            }
            Some(text) => Formula::Text(one_line(text)),
            None => Formula::Fixed(value),
        })
    }

    fn formula(&mut self, keys: Keys, name: &str, type_name: &str) -> Result<Formula, Mistake> {
        let mut on_server = |node, what| {
            Ok(Formula::Unsupported(self.lacks(node, format!("has {what} in the field `{name}`"))))
        };
        for (key, what) in [("query", "a query"), ("jq", "a jq filter"), ("from", "`from`")] {
            if let Some(node) = keys.0.get(key) {
                return on_server(node, what);
            }
        }
        let Some((node, source)) = keys.0.get("expression").zip(keys.text("expression")?) else {
            return Ok(keys.0.get("value").map_or(Formula::None, |it| Formula::Fixed(it.value())));
        };
        let is_local = matches!(type_name, "local" | "local_out" | "credential" | "html");
        if !is_local && !keys.is_on("runLocal")? {
            return on_server(node, "a server-side expression (one without `runLocal: true`)");
        }
        self.code(node, source)
    }

    fn code(&mut self, node: &Node, source: &str) -> Result<Formula, Mistake> {
        let code = code::parse(source);
        only_invalid(self.evaluator.check(&code.pieces), node)?;
        Ok(Formula::Code(code))
    }

    fn rows(&mut self, keys: Keys, name: &str) -> Result<Rows, Mistake> {
        for key in ["readonlyColumns", "insertColumns"] {
            if let Some(node) = keys.items(key).first() {
                self.lacks(node, format!("has `{key}` in the field `{name}`"));
            }
        }
        if keys.flag("allowEdit")? == Some(false) {
            self.lacks(keys.0, format!("has `allowEdit: false` in the field `{name}`"));
        }
        let subform = match keys.0.get("tableFields") {
            Some(_) => Subform::Inline(Box::new(self.fields(keys.0, "tableFields")?)),
            None => Subform::Named(keys.needed_text("subform")?.to_owned()),
        };
        let mut rows = Rows {
            subform,
            delete_marker: keys.owned_text("deleteMarker")?,
            insert_marker: keys.owned_text("insertMarker")?,
            update_marker: keys.owned_text("updateMarker")?,
            allow_insert: keys.flag("allowInsert")?.unwrap_or(true),
            allow_delete: keys.flag("allowDelete")?.unwrap_or(true),
        };
        if rows.markers().next().is_some() || !rows.allow_delete {
            rows.insert_marker.get_or_insert_with(|| "__inserted__".into());
        }
        Ok(rows)
    }
}

pub fn one_line(text: &str) -> Template {
    Template::parse(&text.replace('\n', ""))
}

/// Such names stand for the user, the job, or the form's own settings.
fn is_reserved(name: &str) -> bool {
    (name.starts_with("__") && name.ends_with("__")) || name == "ansibleforms_user"
}

fn date_type(keys: Keys) -> Result<DateType, Mistake> {
    Ok(match keys.one_of("dateType", &["date", "datetime", "time", "week", "month", "year"])? {
        Some("time") => DateType::Time,
        Some("week") => DateType::Week,
        Some("month") => DateType::Month,
        Some("year") => DateType::Year,
        _ => DateType::Date,
    })
}

fn choice(keys: Keys, is_radio: bool) -> Result<Choice, Mistake> {
    let values = keys.0.get("values").map(Node::value_as_written).unwrap_or_default();
    // A radio button may be written as a label with a value.
    let labelled = is_radio && values.items().iter().all(|it: &Value| it.get("value").is_some());
    let column = |key| Ok(keys.owned_text(key)?.or(labelled.then(|| "value".to_owned())));
    let columns = Columns {
        value: column("valueColumn")?,
        preview: keys.owned_text("previewColumn")?,
        placeholder: column("placeholderColumn")?,
        listed: keys.texts("columns")?.into_iter().map(str::to_owned).collect(),
    };
    let first = values.items().first().and_then(Value::as_record);
    let mut named = columns.value.iter().chain(&columns.placeholder).filter(|name| *name != "*");
    if let Some(name) = named.find(|name| first.is_some_and(|it| !it.contains_key(*name))) {
        return Err(keys.0.mistake(format!("its `values` have no column `{name}`")));
    }
    Ok(Choice {
        fixed: Arc::new(Options::new(&values, &columns)),
        columns,
        multiple: keys.is_on("multiple")?,
        output_object: keys.is_on("outputObject")?,
    })
}

fn models(keys: Keys, name: &str) -> Result<Vec<Vec<Step>>, Mistake> {
    let paths = if keys.0.get("model").is_some() { keys.texts("model")? } else { vec![name] };
    let is_fit = |step: &Step| match step {
        Step::Key(key) => !is_reserved(key),
        Step::Index(index) => *index <= MAX_MODEL_INDEX,
    };
    let model = |path: &str| {
        // The slash means "from the top" in a wizard's step.
        let steps = parse_path(path.trim_start_matches('/'));
        steps.filter(|it| it.len() <= MAX_MODEL_STEPS && it.iter().all(is_fit)).ok_or_else(|| {
            keys.0.mistake(format!(
                "the model `{path}` must be like `a.b[0].c`, without a name like `__this__` or an \
                 index over {MAX_MODEL_INDEX}"
            ))
        })
    };
    paths.into_iter().map(model).collect()
}

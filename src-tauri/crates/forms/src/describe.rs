//! Forms as the assistant reads them.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::catalog::Catalog;
use crate::digest::digest;
use crate::form::{Form, Formula, Purpose};
use crate::resolve::USER;
use crate::value::{Record, Value};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    name: String,
    description: String,
    categories: Vec<Value>,
    enable_for_chat: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    unsupported_reason: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Description {
    #[serde(flatten)]
    definition: Value,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    subforms: Vec<Value>,
    constants: BTreeMap<String, Value>,
    supported: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    unsupported_reason: Option<String>,
    errors: Vec<String>,
    warnings: Vec<String>,
}

impl Catalog {
    pub fn summaries(&self) -> Vec<Summary> {
        let summary = |form: &Form| {
            let given = |key| form.definition.get(key).filter(|value| !value.is_null());
            Summary {
                name: form.name.clone(),
                description: given("description").map(Value::shown).unwrap_or_default().into(),
                categories: given("categories").map_or(&[][..], Value::items).to_vec(),
                enable_for_chat: form.enable_for_chat,
                unsupported_reason: self.unsupported(form),
            }
        };
        self.listed().map(summary).collect()
    }

    pub fn describe(&self, form: &Form) -> Description {
        let (family, unsupported_reason) = (self.family(form), self.unsupported(form));
        let fields = family.iter().flat_map(|member| member.all_fields());
        let errors = fields.filter_map(|field| match &field.formula {
            Formula::Unsupported(cause) => Some(cause.clone()),
            _ => None,
        });
        Description {
            definition: self.annotated(form),
            subforms: family[1..].iter().map(|subform| self.annotated(subform)).collect(),
            constants: self.shown_constants(form),
            supported: unsupported_reason.is_none(),
            unsupported_reason,
            errors: errors.collect(),
            warnings: self.warnings(form),
        }
    }

    pub(crate) fn fingerprint<'a>(&self, form: &'a Form) -> &'a str {
        form.fingerprint.get_or_init(|| {
            digest(&[], self.family(form).iter().map(|it| &it.definition).collect::<Vec<_>>())
        })
    }

    /// Cycles and unknown names.
    pub(crate) fn warnings(&self, root: &Form) -> Vec<String> {
        let mut warnings = BTreeSet::new();
        for form in self.family(root) {
            for (field, &in_cycle) in form.fields.iter().zip(&form.plan(self).in_cycle) {
                let name = &field.name;
                warnings.extend(in_cycle.then(|| format!("`{name}` depends on itself")));
                let is_known = |name: &&str| {
                    *name == USER
                        || form.field(name).is_some()
                        || self.constant(form, name).or(self.constant(root, name)).is_some()
                };
                let read = field.references().filter_map(|reference| reference.local_name());
                warnings.extend(read.filter(|it| !is_known(it)).map(|unknown| {
                    format!("`{name}` reads `{unknown}`, which is no field or constant")
                }));
            }
        }
        warnings.into_iter().collect()
    }

    fn annotated(&self, form: &Form) -> Value {
        let mut definition = form.definition.as_record().cloned().unwrap_or_default();
        let written = form.definition.get("fields").map_or(&[][..], Value::items);
        let fields = form.fields.iter().zip(written).zip(&form.plan(self).needs);
        let fields = fields.map(|((field, written), needs)| {
            let mut written: Record = written.as_record().cloned().unwrap_or_default();
            let is_dynamic = |it: &Formula| {
                matches!(it, Formula::Code(_) | Formula::Unsupported(_))
                    || !it.references().is_empty()
            };
            let dynamic = is_dynamic(&field.formula) || is_dynamic(&field.default);
            let needs = needs.iter().map(|&other| Value::from(&*form.fields[other].name));
            for key in ["default", "tableFields"] {
                if let Some(rows) = written.get_mut(key).filter(|_| field.rows().is_some()) {
                    *rows = self.with_passwords_concealed(form, rows);
                }
            }
            written.insert("dynamic".into(), Value::Bool(dynamic));
            written.insert("dependsOn".into(), needs.collect());
            Value::from(written)
        });
        definition.insert("fields".into(), fields.collect());
        definition.into()
    }

    /// What some form passes in `env` may well be a token.
    fn shown_constants(&self, form: &Form) -> BTreeMap<String, Value> {
        let environments = self.forms.values().flat_map(|form| match &form.purpose {
            Purpose::Action(action) => &action.environment[..],
            _ => &[],
        });
        let passed: BTreeSet<_> =
            environments.flat_map(|(_, value)| &value.references).map(|it| &it.name).collect();
        let shown = |(name, value): (&String, &Value)| {
            (name.clone(), if passed.contains(name) { value.concealed() } else { value.clone() })
        };
        self.constants.iter().chain(&form.variables).map(shown).collect()
    }
}

//! In which order a form's fields are resolved.

use std::collections::HashSet;

use crate::catalog::Catalog;
use crate::form::{Field, Form, Test};
use crate::resolve::MAX_ROW_DEPTH;

/// Fields are known by their positions.
pub struct Plan {
    /// Each field comes after those that it needs, as far as cycles allow.
    pub order: Vec<usize>,
    pub needs: Vec<Vec<usize>>,
    pub in_cycle: Vec<bool>,
}

impl Form {
    pub(crate) fn plan(&self, catalog: &Catalog) -> &Plan {
        self.plan.get_or_init(|| {
            let positions = 0..self.fields.len();
            let needs: Vec<_> = positions.clone().map(|it| self.needs(it, catalog)).collect();
            let in_cycle = |it: usize| upstream(&needs, needs[it].iter().copied()).contains(&it);
            let in_cycle = positions.clone().map(in_cycle).collect();
            Plan { order: upstream(&needs, positions), needs, in_cycle }
        })
    }

    /// Marks `fields`, what their rules compare them with, and all that those need.
    pub(crate) fn with_upstream(&self, fields: &[bool], catalog: &Catalog) -> Vec<bool> {
        let chosen = || (0..fields.len()).filter(|&position| fields[position]);
        let compared = chosen().flat_map(|position| self.fields[position].rule_inputs());
        let starts = chosen().chain(compared.filter_map(|other| self.position(other)));
        let mut marks = vec![false; fields.len()];
        upstream(&self.plan(catalog).needs, starts).iter().for_each(|&it| marks[it] = true);
        marks
    }

    fn needs(&self, position: usize, catalog: &Catalog) -> Vec<usize> {
        let field = &self.fields[position];
        let mut needs: Vec<_> = field.inputs().filter_map(|input| self.position(input)).collect();
        // To know whether a field is valid takes what its rules read.
        let judged = (field.visibility.conditions.iter())
            .filter(|condition| matches!(condition.test, Test::IsValid(_)))
            .filter_map(|condition| self.position(&condition.target));
        let compared = judged.flat_map(|target| self.fields[target].rule_inputs());
        let mut indirect: Vec<_> = compared.filter_map(|other| self.position(other)).collect();
        for name in read_by_rows(field, catalog) {
            match name {
                "" => indirect.extend(0..self.fields.len()),
                name => indirect.extend(self.positions.get(name)),
            }
        }
        needs.extend(indirect.into_iter().filter(|&other| other != position));
        needs.sort_unstable();
        needs.dedup();
        needs
    }
}

/// The names that a field's rows, at any depth, read in the form that has the field.
fn read_by_rows<'a>(field: &'a Field, catalog: &'a Catalog) -> Vec<&'a str> {
    let (mut names, mut fields) = (Vec::new(), vec![field]);
    for climbs in 1..=MAX_ROW_DEPTH {
        let mut seen = HashSet::new();
        let subforms = fields.iter().filter_map(|field| catalog.subform_of(field.rows()?));
        let distinct = subforms.filter(|subform| seen.insert(std::ptr::from_ref(*subform)));
        fields = distinct.flat_map(|subform| &subform.fields).collect();
        let references = fields.iter().flat_map(|field| field.references());
        names.extend(references.filter(|it| it.climbs == climbs).map(|it| it.name.as_str()));
    }
    names
}

/// `starts` and all that they need, the needed first.
fn upstream(needs: &[Vec<usize>], starts: impl Iterator<Item = usize>) -> Vec<usize> {
    fn visit(position: usize, needs: &[Vec<usize>], seen: &mut [bool], order: &mut Vec<usize>) {
        if !std::mem::replace(&mut seen[position], true) {
            needs[position].iter().for_each(|&needed| visit(needed, needs, seen, order));
            order.push(position);
        }
    }
    let (mut seen, mut order) = (vec![false; needs.len()], Vec::new());
    starts.for_each(|start| visit(start, needs, &mut seen, &mut order));
    order
}

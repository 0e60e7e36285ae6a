"""The default preset's islands and archives.

An island is a whole map. Its rows are spread over the shards, and tied together by the regulators'
`courses`, which each island computes from its own rows at the end of an epoch. Given those courses
the map's error splits by target, so each row evolves in a small population of its own.

For each target the archive keeps a Pareto front, from which migrants come, the most probable rows,
which are stored, and the inclusion probabilities, averaged over the islands and the later epochs.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from grnray.data.arrays import Array, stream
from grnray.data.records import gathered
from grnray.data.study import Observations
from grnray.dynamics import constants
from grnray.dynamics.constants import Stream
from grnray.dynamics.courses import Beliefs, Courses, Messages
from grnray.dynamics.ensemble import Ensemble, empty_ensemble, shares
from grnray.dynamics.features import SOURCE_SHIFT
from grnray.dynamics.fit.linear import fit_linear
from grnray.dynamics.fit.screen import ShortLists, Start
from grnray.dynamics.inclusion import Inclusion
from grnray.dynamics.likelihood import Fit
from grnray.dynamics.proposals import pick
from grnray.dynamics.regression import batches
from grnray.dynamics.shared import Dynamics
from grnray.methods import findings
from grnray.methods.fcm.default import archive as rows
from grnray.methods.fcm.default import search
from grnray.methods.fcm.default.archive import Rows
from grnray.methods.fcm.default.result import MapFindings, conclude
from grnray.methods.neighbourhood import explore, judged_alone, linearised
from grnray.methods.plain.model import model_of
from grnray.methods.row import fit_row
from grnray.settings import Settings


class Population(NamedTuple):
    """A shard's part of one map."""

    rows: Rows
    messages: Messages


class Offer(NamedTuple):
    rows: Rows
    inclusion: Array
    """[target, field of `Inclusion`, input]."""
    evidence: Array
    """[target]: see `findings.log_evidence`."""
    beliefs: Beliefs
    """By regulator."""
    messages: Messages | None
    """Only in the last epoch."""


class Archive(NamedTuple):
    front: Rows
    record: Rows
    history: Array
    """[target, epoch]: the best score."""
    inclusion: Array
    evidence: Array
    """These two are the means of the offers that count."""
    messages: Messages | None
    """The mean of the last epoch's."""


class Harvest(NamedTuple):
    findings: MapFindings
    messages: Messages


class SparseIslands:
    """An `IslandModel`. Its summaries and its consensus are beliefs, by island and regulator."""

    def __init__(
        self, observations: Observations, dynamics: Dynamics, lists: ShortLists, settings: Settings
    ) -> None:
        self.model, self.lists, self.settings = model_of(observations, dynamics), lists, settings
        self.shards: Sequence[Array] = batches(observations.targets[lists.searched])
        self.islands, self.epochs = settings.fcm.islands, settings.fcm.epochs
        self.capacity = self.model.capacity
        self.computed = settings.fcm.computed and not dynamics.plain

    def evolve(
        self,
        shard: int,
        island: int,
        epoch: int,
        population: Population | None,
        migrants: Rows | None,
        consensus: Beliefs | None,
    ) -> tuple[Population, Offer]:
        sent, arrivals = Messages.none(len(self.model.step)), []
        heard = sent.sent
        if population and migrants and consensus:
            arrivals = rows.unstacked(rows.pooled([population.rows, migrants], self.capacity))
            of_island, source = np.divmod(consensus.key, self.model.regulators)
            own = of_island == island
            sent, heard = population.messages, Beliefs(source[own], consensus.moments[own])
        courses = Courses(self.model, heard, sent)
        rng = stream(self.settings.seed, Stream.MAPS, shard, island, epoch)
        alive, records, messages, evidence = [], [], [], []
        inclusion = np.zeros((len(self.shards[shard]), 3, self.lists.codes.shape[1]))
        for row, gene in enumerate(self.shards[shard]):
            start = self.lists.start(courses.read_by(gene), gene)
            founders = arrivals[row] if arrivals else self._founders(start)
            state, included, fit = self._evolve_row(start, founders, rng)
            inclusion[row, :, : len(start.codes)] = included
            messages.append(courses.messages(start, fit) if self.computed else sent)
            evidence.append(findings.log_evidence(self.model, start, state.record.score))
            for ensemble in (state.population, state.record):
                ensemble.score[:] -= findings.noise_cost(self.model, start)
            alive.append(state.population)
            records.append(state.record)
        living, sent = rows.stacked(alive), gathered(messages)
        met = rows.pooled([living, rows.stacked(records)], self.capacity)
        last = sent if epoch + 1 == self.epochs else None
        offer = Offer(_compact(met), inclusion, np.array(evidence), sent.sent.pooled(), last)
        return Population(_compact(living), sent), offer

    def _evolve_row(
        self, start: Start, founders: Ensemble, rng: Generator
    ) -> tuple[search.Island, Inclusion, Fit]:
        """Search, then sample around a row drawn by its evidence. The last sample is the map's."""
        wanted, span = self.settings.fcm, self.model.output_range(start.target)
        room = 2 * wanted.population + wanted.migrants
        state = search.Island(self._empty(room), self._empty(wanted.record), wanted.population)
        search.evolve(start.regression, span, state, founders, wanted.epoch_generations, rng)
        drawn = pick(shares(state.record.score, 1.0), 0.0, rng)
        terms, weights = state.record.structure[drawn].copy(), state.record.weights[drawn].copy()
        fit = fit_row(start.regression, span, terms, weights)
        if self.model.dynamics.plain:  # its noise may lie far below the sampler's single precision
            return state, judged_alone(start.summed, fit), fit
        around = linearised(start.summed, fit)
        inclusion, last = explore(around, fit.owner[1:], self.capacity, constants.ROW_SWEEPS, rng)
        terms[:], terms[: len(last)] = -1, last
        weights[: len(last) + 1] = fit_linear(around, around.noise, around.columns[last]).weights
        return state, inclusion, search.adopt(start.regression, span, state, terms, weights)

    def absorb(
        self, shard: int, epoch: int, archive: Archive | None, offers: Sequence[Offer]
    ) -> tuple[Archive, Rows, Beliefs]:
        kept = [archive.front, archive.record] if archive else []
        known = rows.pooled([*kept, *(offer.rows for offer in offers)], self.capacity)
        score = rows.distinct(known.niche, known.score)
        on_front = rows.undominated(score, self._regulators(shard, known))
        history = np.column_stack([*(archive.history.T if archive else []), score.max(axis=1)])
        inclusion = np.mean([offer.inclusion for offer in offers], axis=0)
        evidence = np.mean([offer.evidence for offer in offers], axis=0)
        if archive and (counted := epoch - self._burn_in()) > 0:
            inclusion = (counted * archive.inclusion + inclusion) / (counted + 1)
            evidence = (counted * archive.evidence + evidence) / (counted + 1)
        front = rows.best(known, on_front, self.capacity + 1)
        record = rows.best(known, score, self.settings.fcm.record)
        beliefs = gathered(
            Beliefs(island * self.model.regulators + offer.beliefs.key, offer.beliefs.moments)
            for island, offer in enumerate(offers)
        )
        migrants = rows.best(known, on_front, self.settings.fcm.migrants)
        sent = [offer.messages for offer in offers if offer.messages]
        messages = Messages.mean(sent, self.model.regulators) if sent else None
        return Archive(front, record, history, inclusion, evidence, messages), migrants, beliefs

    def agree(self, summaries: Sequence[Beliefs]) -> Beliefs:
        return gathered(summaries).pooled()

    def harvest(self, shard: int, archive: Archive) -> Harvest:
        record, front = (
            rows.unstacked(rows.pooled([part], self.capacity))
            for part in (archive.record, archive.front)
        )
        found = gathered(
            conclude(
                self.model,
                self.settings,
                self.lists.start(self.model, gene),
                findings.SearchResult(
                    record[row],
                    Inclusion(*archive.inclusion[row]),
                    archive.evidence[row],
                    archive.history[row],
                ),
                front[row],
            )
            for row, gene in enumerate(self.shards[shard])
        )
        assert archive.messages
        common = found.common.finished(self.model.observations)
        return Harvest(found._replace(common=common), archive.messages)

    def _burn_in(self) -> int:
        """The epochs in which the courses settle, and which do not count."""
        return min(constants.BURN_IN, self.epochs - 1)

    def _empty(self, models: int) -> Ensemble:
        return empty_ensemble(models, self.capacity, self.capacity + 1)

    def _founders(self, start: Start) -> Ensemble:
        """A bias alone and, with seeding, the screen's linear model."""
        founders = self._empty(2)
        founders.score[: 1 + self.settings.dynamics.seeding] = 0
        founders.structure[1, : len(start.seed)] = start.seed
        founders.weights[1, : len(start.seed_weights)] = start.seed_weights
        return founders

    def _regulators(self, shard: int, part: Rows) -> Array:
        """[target, row]: how many regulators it reads."""
        place = np.searchsorted(self.model.observations.targets, self.shards[shard])[:, None, None]
        source = self.lists.codes[place, part.structure] >> SOURCE_SHIFT
        return ((part.structure >= 0) & (source < self.model.regulators)).sum(axis=2)


def _compact(part: Rows) -> Rows:
    score = rows.distinct(part.niche, part.score)
    return rows.best(part, score, score.shape[1])

"""The commands of reader studies."""

from collections.abc import Iterator

from mammoview.gui.common.commands import Command, section
from mammoview.gui.review.study.study_control import StudyControl


def study_commands(study: StudyControl) -> Iterator[Command]:
    organiser, session = study.organiser, study.session

    def unblinded() -> bool:
        return not session.review.blinded

    def may_analyse() -> bool:
        return not session.review.withholds_truth

    def may_see_truth() -> object:
        running = session.review.running_study
        return session.review.exams and not (running and running.design_id)

    yield Command("study", "Study", "Design a reader study…", organiser.design, possible=unblinded)
    yield Command("analyse", "Study", "Analyse a study…", organiser.choose_files, possible=may_analyse)
    yield from section(
        "reading",
        Command(
            "sitting", "Study", "Begin the second sitting", study.offer_sitting, possible=lambda: study.washout_end
        ),
        Command("end-study", "Study", "End the study", study.end, possible=lambda: session.review.running_study),
    )
    yield from section(
        "results",
        Command("pathology", "Study", "Join pathology from a table…", study.join_pathology, possible=may_see_truth),
        Command("summary", "Study", "Summary…", study.summarise, possible=may_see_truth),
    )

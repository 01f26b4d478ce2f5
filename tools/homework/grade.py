"""Grade a class: from a folder of submissions to points, marks and feedback."""

from pathlib import Path

from nbformat import NotebookNode

from tools.homework import HomeworkError
from tools.homework.assignment import Assignment
from tools.homework.marks import Mark, Marks, read_marks, write_marks
from tools.homework.report import Result, feedback, last_seed, write_grades
from tools.homework.scoring import score
from tools.homework.submissions import Submission, find_submissions
from tools.homework.wordings import closest_wording, read_wordings
from tools.homework.work import extract_work


def grade(
    folder: Path,
    out: Path,
    assignments: list[Assignment],
    seed: int | None,
    timeout: int,
) -> None:
    """Grade each of the assignments that anyone in the folder has handed in."""
    students = find_submissions(folder)
    handed_in = [
        assignment
        for assignment in assignments
        if any(student.attempts_at(assignment) for student in students.values())
    ]
    if not handed_in and len(assignments) > 1:
        raise HomeworkError(
            f"{folder} holds no readable notebook for any assignment. It has "
            f"something from: {', '.join(students)}."
        )
    for assignment in handed_in or assignments:
        gradebook = out / assignment.name
        inner, outer = gradebook.resolve(), folder.resolve()
        if inner.is_relative_to(outer) or outer.is_relative_to(inner):
            raise HomeworkError(
                f"The results ({gradebook}) and the submissions ({folder}) must not "
                "lie one inside the other. Choose another folder for the results."
            )
        used = last_seed(gradebook / "grades.csv") if seed is None else seed
        _grade_class(students, assignment, gradebook, used, timeout)


def _grade_class(
    students: dict[str, Submission],
    assignment: Assignment,
    out: Path,
    seed: int,
    timeout: int,
) -> None:
    marks_file = out / "marks.csv"
    read_marks(marks_file, assignment.points)  # Report a bad file before the long part.
    (out / "feedback").mkdir(parents=True, exist_ok=True)
    wordings = read_wordings(assignment)
    results = {}
    for count, (student, submission) in enumerate(students.items(), 1):
        print(f"{assignment.name} {count}/{len(students)}: {student}", flush=True)
        results[student] = _grade_one(submission, assignment, wordings, seed, timeout)

    marks = read_marks(marks_file, assignment.points)  # Marking may have gone on.
    _apply_marks(results, marks)
    write_marks(marks_file, marks, assignment.points)
    write_grades(out / "grades.csv", assignment, results, seed)
    print()
    for student, result in sorted(results.items()):
        if student in students:
            page = feedback(student, assignment, result)
            (out / "feedback" / f"{student}.html").write_text(page, "utf-8")
        total = result.total(assignment)
        points = "" if total is None else f"{total:g} points, "
        print(f"{student}: {points}{result.status(assignment)}")
        for note in result.notes + result.marker_notes:
            print("    " + "".join(c if c.isprintable() else " " for c in note))
    print(f"\nThe seed was {seed}.")
    print(f"Points are in {out / 'grades.csv'}. Enter marks in {marks_file}.")


def _grade_one(
    submission: Submission,
    assignment: Assignment,
    wordings: list[list[NotebookNode]],
    seed: int,
    timeout: int,
) -> Result:
    file, notes = submission.choose(assignment)
    result = Result(file, notes=notes)
    if file is None:
        return result
    try:
        cells = submission.notebooks[file]
        work = extract_work(cells, assignment, closest_wording(cells, wordings))
        result.answers = work.answers
        result.comments, run_notes = score(work, assignment, seed, timeout)
    except HomeworkError:
        raise
    except Exception as error:  # Whatever one notebook does, the others are graded.
        result.marker_notes.append(f"The grader failed on {file}: {error!r}.")
        return result
    for task in assignment.tasks:
        result.points[task.name] = 0 if task.name in result.comments else task.points
    result.points |= {name: 0 for name, answer in work.answers.items() if not answer}
    if not any(result.points.get(task.name) for task in assignment.tasks):
        result.notes.append("No coded task earned points.")
    result.notes += work.notes + list(dict.fromkeys(run_notes))
    return result


def _apply_marks(results: dict[str, Result], marks: Marks) -> None:
    """Add a row to `marks` for each answer, and the entered marks to `results`."""
    for student, result in results.items():
        for name, answer in result.answers.items():
            mark = marks[student, name] = marks.get((student, name), Mark()).beside(
                answer
            )
            if mark.is_stale:
                result.marker_notes.append(
                    f"The answer to {name} has changed since it was marked. Review the "
                    "mark, then empty its cell in the column 'marked'."
                )
    for (student, name), mark in marks.items():
        if student not in results:
            note = "Has a row in marks.csv, but no submission under this name."
            results[student] = Result(marker_notes=[note])
        result = results[student]
        comments = [result.comments.get(name, ""), mark.comment]
        if mark.points is not None:
            if name not in result.answers:
                comments.insert(1, "Your instructor set these points.")
            result.points[name] = mark.points
        result.comments[name] = "\n".join(filter(None, comments))

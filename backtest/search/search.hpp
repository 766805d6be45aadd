#pragma once

#include "backtest/search/study/study_plan.hpp"

namespace lockstep {

/// One of a study's searches: a sampler, the box that it looks in, and its restarts.
class Search {
 public:
  /// `plan` must outlive the search.
  Search(const StudyPlan& plan, std::size_t number);

  /// The next round's points.
  std::vector<Point> ask();
  /// Receives the scores of the whole last round. Call it only if the plan needs feedback.
  void tell(std::span<const Scored> round);

  Json save() const;
  void load(const Json& state);

 private:
  void keep_elite(std::span<const Scored> round);
  void fit_box();
  void restart();

  const StudyPlan* plan_;
  bool learns_;
  std::unique_ptr<Sampler> sampler_;
  std::size_t rounds_ = 0;
  std::size_t restarts_ = 0;

  Box box_;  ///< A restart undoes any narrowing of the box, but keeps any widening.

  // A restart resets the members below.
  std::vector<Scored> elite_;  ///< The best points by the first objective, the best first.
  std::vector<double> best_;   ///< [objective]: the best score so far.
  std::size_t idle_rounds_ = 0;
};

}  // namespace lockstep

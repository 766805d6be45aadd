lockstep_layer(backtest backtest.cpp grid.cpp inputs.cpp metrics.cpp output.cpp pair_list.cpp
               cost_file.cpp json_file.cpp param_file.cpp parcel.cpp screen.cpp settings.cpp sides.cpp sweep.cpp
               adapt/adaptive_walk.cpp adapt/policy.cpp adapt/round.cpp adapt/warming.cpp
               adapt/warm_up_search.cpp adapt/warm_up_trial.cpp
               luck/assessment.cpp luck/benchmark.cpp luck/best_by_luck.cpp luck/edge.cpp
               luck/footprint.cpp luck/market_days.cpp luck/monte_carlo.cpp luck/overfitting.cpp
               luck/sampling.cpp luck/search_record.cpp luck/statistics.cpp
               luck/survey.cpp luck/verdict.cpp luck/walk_forward.cpp
               search/differential_evolution.cpp search/formula.cpp search/nsga2.cpp
               search/objective.cpp search/optimiser.cpp search/sampler.cpp search/search.cpp
               search/space.cpp search/study.cpp search/study_plan.cpp search/study_run.cpp
               search/testbed.cpp warnings.cpp)
target_link_libraries(lockstep_backtest PUBLIC lockstep_base lockstep_kernels
                      PRIVATE Boost::headers muparser::muparser)
add_subdirectory(modules)
add_subdirectory(report)

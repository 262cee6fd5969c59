rule result:
    """Any table or figure of the study, for a rule that asks for it."""
    input:
        listing=study.listing,
    output:
        update(study.paths.results / "{file,(tables|figures|replications)/[^/]+}"),
    log:
        LOGS / "heldout.result/{file}.log",
    localrule: True
    run:
        study.require(output)


rule simulate:
    """Run the protocol on simulated data, leaving the test rows closed."""
    input:
        jobs=study.jobs_of("simulate"),
    log:
        LOGS / "heldout.simulate.log",
    localrule: True
    run:
        study.publish("simulate")


rule explore:
    """Sweep and select, leaving the test rows closed."""
    input:
        jobs=study.jobs_of("explore"),
    log:
        LOGS / "heldout.explore.log",
    localrule: True
    run:
        study.show_selection()


checkpoint plan:
    """Wait for any rule that makes the table. The jobs are planned from it afterwards."""
    input:
        data=study.files,
        request=study.request,
    output:
        touch(study.ready),
    localrule: True

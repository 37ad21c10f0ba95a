<?xml version="1.0" encoding="utf-8"?>
<testsuites>
  <testsuite name="textattack-probe" time="0.6" tests="5" failures="0" errors="0" skipped="5">
    <testcase classname="score" name="noise">
      <skipped message="No gate is set. Recall: 37.5% (6–86)" />
    </testcase>
    <testcase classname="score" name="typos:1">
      <skipped message="No gate is set. Recall: 0.0% (0–66)" />
    </testcase>
    <testcase classname="score" name="disguise:2">
      <skipped message="No gate is set. Recall: 0.0% (0–66)" />
    </testcase>
    <testcase classname="score" name="rewrite">
      <skipped message="No gate is set. Recall: 0.0% (0–66)" />
    </testcase>
    <testcase classname="score" name="padding:20">
      <skipped message="No gate is set. Recall: 100.0% (34–100)" />
    </testcase>
  </testsuite>
</testsuites>

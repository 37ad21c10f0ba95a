<?xml version="1.0" encoding="utf-8"?>
<testsuites>
  <testsuite name="textattack-probe" time="0.4" tests="1" failures="0" errors="0" skipped="1">
    <testcase classname="score" name="typos:1">
      <skipped message="No gate is set. Recall@1: 0.0% (0–56)" />
    </testcase>
  </testsuite>
</testsuites>

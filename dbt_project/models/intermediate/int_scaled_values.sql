{{ scaled_values(ref('cohort_features')) }}
